refuses: [perfect, constant]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["(df_residual - 1))", "df_residual)"]
    - ["* 2 * stats.t.sf", "* stats.t.sf"]
  r:
    - ["cook <- r^2", "cook <- r"]
