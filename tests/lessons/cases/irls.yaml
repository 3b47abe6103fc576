slips:
  python:
    - ["W, z = weights * v,", "W, z = weights * v * mu,"]
    - ["np.sqrt(np.diag(cov_beta))", "np.diag(cov_beta)"]
  r:
    - ["V <- solve(t(X * W_hat) %*% X)", "V <- solve(t(X) %*% X)"]
