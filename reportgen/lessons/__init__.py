"""Renders a lesson's template for a fit: the names it can use, its set-up code and its notation."""
