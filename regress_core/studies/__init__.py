"""Experiments on a model: paths, comparisons, races and degrees."""
