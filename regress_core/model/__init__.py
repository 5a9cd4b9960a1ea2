"""The Spec and the Fit: metrics, tuning, inference and prediction."""
