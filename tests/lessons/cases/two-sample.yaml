awkward:
  one-sided: {of: holes ~ am, pooled: true, value: -0.125, alternative: less}
  odd-names: {of: "`$10-$20` ~ `<blink>`", subset: gear > 3}
  constant-group: {of: gear ~ gear > 3}
  tiny: {of: mpg ~ wt > 2.5, subset: gear == 5}
  large-mean: {of: big ~ factor(vs)}
slips:
  python: [["variances**2 / (sizes - 1)", "variances**2 / sizes"]]
  r: [["variances <- sds^2", "variances <- sds"]]
