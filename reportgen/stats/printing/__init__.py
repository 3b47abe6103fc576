"""Fits and tables as R's console shows them."""
