"""Columns, the factors made from them, and the blueprint that replays them on any rows."""
