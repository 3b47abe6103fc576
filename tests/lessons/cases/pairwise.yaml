refuses: [one-predictor, several, no-intercept, intercept-only, offset, missing, aliased, perfect, constant, ill-conditioned, units,
  interaction, sum-coding]
without-matrices: [mpg ~ factor(cyl)]
slips:
  python:
    - ["q_star / np.sqrt(2)", "q_star"]
  r:
    - ["1 / sizes[earlier] + ", ""]
