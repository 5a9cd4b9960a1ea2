"""Ridge, LASSO and the elastic net."""
