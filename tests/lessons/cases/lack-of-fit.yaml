refuses: [several, intercept-only, one-factor, cell-means, sum-coding, offset, ill-conditioned, odd-names]
without-matrices: [mpg ~ cyl]
slips:
  python:
    - ["(ss_pure / df_pure)", "(ss_pure / df_residual)"]
  r:
    - ["df_residual - df_pure", "df_residual - df_pure + 1"]
