"""The functions that `import regress_core as rc` offers."""
