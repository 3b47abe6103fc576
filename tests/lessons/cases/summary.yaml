without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ['np.sqrt(np.diag(V))', 'np.diag(V)']
  r:
    - ['sqrt(diag(V))', 'diag(V)']
