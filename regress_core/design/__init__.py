"""A Table and a Preparation to a Design: terms, split, blueprint and moments."""
