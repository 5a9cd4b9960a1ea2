"""A Design to a Solution: one file per algorithm, listed in the registry."""
