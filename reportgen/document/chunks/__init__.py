"""Fenced blocks, and the options of those that are chunks."""
