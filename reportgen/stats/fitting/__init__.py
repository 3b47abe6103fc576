"""Fit a linear or generalized model to a design."""
