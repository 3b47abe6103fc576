"""Markdown as a tree."""
