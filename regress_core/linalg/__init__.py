"""Sums of products, Gram matrices and extended precision. Nothing here knows of tables."""
