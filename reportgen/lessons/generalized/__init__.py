"""Lessons on generalized linear models."""
