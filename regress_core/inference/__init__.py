"""Covariances, tests and intervals for a least-squares fit."""
