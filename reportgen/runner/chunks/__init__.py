"""Runs a chunk, with or without knitr, and makes cells of what it gave."""
