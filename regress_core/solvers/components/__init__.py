"""Regression on a few components of the terms."""
