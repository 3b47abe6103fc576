"""Turn a formula and a table into a design matrix, by R's rules."""
