"""Choosing among models: searches, cross-validation, ridge and the lasso."""
