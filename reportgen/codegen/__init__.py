"""Python and R code that builds a model's matrices, and rows to predict at."""
