refuses: [perfect, constant]
without-matrices: [mpg ~ wt]
slips:
  python: [["2 * stats.norm.sf", "stats.norm.sf"]]
  r: [["2 * pt(-abs(estimate / std_error), df)", "pt(-abs(estimate / std_error), df)"], ["places, row$estimate, stars", "places, 2 * row$estimate, stars"]]
