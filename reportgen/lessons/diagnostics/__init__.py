"""Lessons on checking a model against its data."""
