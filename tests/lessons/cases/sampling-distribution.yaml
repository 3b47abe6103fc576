refuses: [perfect, constant]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["rng.normal(0, << sigma >>, n)", "rng.normal(0, << sigma >>**2, n)"]
    - ["rng.normal(0, << sigma >>, n)", "rng.uniform(-1, 1, n) * np.sqrt(3) * << sigma >>"]
    - ["np.sum(e_star**2)", "np.sum(e**2)"]
    - ["stats.t.ppf((1 + level) / 2, df_residual)", "stats.norm.ppf((1 + level) / 2)"]
  r:
    - ["rnorm(n, sd = << sigma >>)", "rnorm(n)"]
    - ["rnorm(n, sd = << sigma >>)", "rep(rnorm(1, sd = << sigma >>), n)"]
