"""Measurements of the product beside its peers. docs/performance.md holds the results."""
