"""Questions asked of fits: paths, influence, checks and comparisons."""
