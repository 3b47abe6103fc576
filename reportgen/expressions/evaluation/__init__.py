"""The value of an expression on a table, by the rules of R."""
