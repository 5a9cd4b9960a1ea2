"""Where the table is: its titles, names, remarks and totals."""
