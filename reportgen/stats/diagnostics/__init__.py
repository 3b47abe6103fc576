"""Checking a fit against its data: residuals, influence, collinearity and transformations."""
