without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["(1 + level) / 2", "level"]
    - ["(2 * %d)", "(%d)"]
  r:
    - ["sqrt(diag(V))", "diag(V)"]
