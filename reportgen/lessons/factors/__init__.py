"""Lessons on factors, interactions and the analysis of variance."""
