"""Lessons on errors that misbehave: unequal variances, correlation, and correlation with a predictor."""
