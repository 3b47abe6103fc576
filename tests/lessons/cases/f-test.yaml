without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
refuses: [intercept-only]
slips:
  python:
    - ['stats.f.sf(', 'stats.f.cdf(']
    - ['X0 = X[:, << at(kept_columns) >>]', 'X0 = X[:, [0, 3]]']
  r:
    - ['q <- << df_regression if by_sums else "ncol(X) - ncol(X0)" >>', 'q <- ncol(X)']
