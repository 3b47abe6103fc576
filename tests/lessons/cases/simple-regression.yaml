without-matrices: [mpg ~ wt]
refuses: [robust, clustered, several, no-intercept, intercept-only, one-factor, cell-means, interaction, sum-coding, weights, offset, missing,
  aliased, leverage-one, perfect, ill-conditioned, units, large-mean, odd-names]
slips:
  python:
    - ['S_xy / S_xx', 'S_xx / S_xy']
  r:
    - ['y_bar - << b1', 'y_bar + << b1']
