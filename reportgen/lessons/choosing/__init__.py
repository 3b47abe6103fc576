"""Lessons on choosing among models."""
