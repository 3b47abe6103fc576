refuses: [intercept-only, perfect, constant]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["rng.permutation(n)", "rng.integers(n, size=n)"]
    - ["shuffled[r] = ", "shuffled[: r + 1] = "]
    - ["(extreme + 1) / (replicates + 1)", "extreme / replicates"]
    - ['permutation_type="pairings"', 'permutation_type="samples"']
  r:
    - ["sample(n)", "sample(n, replace = TRUE)"]
    - ["sample(e0)", "sample(e0, replace = TRUE)"]
