"""Lessons that simulate, resample or shuffle."""
