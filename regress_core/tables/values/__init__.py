"""What a cell is: a number, a date, a level or a gap."""
