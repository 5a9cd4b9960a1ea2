"""Regression that is refitted around each point."""
