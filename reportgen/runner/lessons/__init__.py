"""Runs lessons: their text, their code and their checks."""
