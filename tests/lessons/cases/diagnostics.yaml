refuses: [perfect, constant]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["<< sigma >> * np.sqrt(1 - h)", "<< sigma >> * (1 - h)"]
    - ["fitted = y_hat", "fitted = y"]
  r:
    - ["leverage = h, standardized = r", "leverage = h, standardized = 2 * r"]
