refuses: [intercept-only, perfect, constant, quasi]
without-matrices: [mpg ~ wt]
slips:
  python: [["misfit + 2 * m", "misfit + m"], ["2 * np.pi * ", ""]]
  r: [["log(n) * m", "log10(n) * m"]]
