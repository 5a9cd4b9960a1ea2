"""Ordinary least squares, and backward selection."""
