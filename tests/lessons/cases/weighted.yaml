refuses: [intercept-only, weights, leverage-one, perfect, constant]
slips:
  python:
    - ["root = np.sqrt(w_hat)", "root = w_hat"]
  r:
    - ["w_hat <- 1 / ", "w_hat <- "]
