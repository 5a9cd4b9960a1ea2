"""Results to Plotly figures. Nothing here fits a model."""
