refuses: [one-predictor, several, no-intercept, intercept-only, one-factor, cell-means, weights, offset, missing,
          aliased, leverage-one, perfect, constant, ill-conditioned, units, large-mean, odd-names]
slips:
  python:
    - ["stats.f.sf", "stats.f.cdf"]
  r:
    - ["q <- ncol(X) - ncol(X0)", "q <- ncol(X0)"]
