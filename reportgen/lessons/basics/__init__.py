"""Lessons on looking at data and fitting a linear model."""
