refuses: [intercept-only]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["ms_all = ss_all / df_all", "ms_all = ss_all / df_residual"]
    - ['SD="std"', 'SD="var"']
  r:
    - [", lower.tail = FALSE", ""]
