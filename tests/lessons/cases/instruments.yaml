refuses: [one-predictor, several, no-intercept, intercept-only, one-factor, cell-means, interaction, sum-coding, weights, offset, missing,
  aliased, leverage-one, perfect, constant, ill-conditioned, units, large-mean, odd-names, robust, clustered]
slips:
  python:
    - ["se_right = sigma_hat * np.sqrt(np.diag(V))", "se_right = se_wrong"]
  r:
    - ["X_hat <- Z %*% solve(t(Z) %*% Z, t(Z) %*% X)", "X_hat <- X"]
