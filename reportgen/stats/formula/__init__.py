"""A formula and a table → a design matrix, by R's rules."""
