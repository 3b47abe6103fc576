"""Tests and refits for errors with unequal variances, errors correlated in time, and instruments."""
