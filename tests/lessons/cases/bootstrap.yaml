refuses: [perfect, constant]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["rng.integers(n, size=n)", "rng.permutation(n)"]
    - ["rng.integers(n, size=n)", "rng.integers(n - 1, size=n)"]
    - ["rng.choice(n, size=n)", "rng.choice(n, size=n, replace=False)"]
    - ["by_cases[r] = estimate_from(drawn)", "by_cases[: r + 1] = estimate_from(drawn)"]
    - [" * np.sqrt(n / df_residual)", ""]
    - ['method="percentile"', 'method="basic"']
  r:
    - ["sample(n, replace = TRUE)", "sample(n)"]
    - ["sample(n, n, replace = TRUE)", "sample(n, n, replace = TRUE, prob = 1:n)"]
    - ["boot(unname(design), refit,", 'boot(unname(design), refit, sim = "permutation",']
