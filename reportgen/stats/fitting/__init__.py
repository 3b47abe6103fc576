"""A design → a linear or generalized fit."""
