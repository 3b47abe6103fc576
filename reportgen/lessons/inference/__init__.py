"""Lessons on tests, intervals and prediction."""
