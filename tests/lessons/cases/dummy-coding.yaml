refuses: [one-predictor, several, no-intercept, intercept-only, offset, missing, aliased, perfect, constant, ill-conditioned, units]
without-matrices: [mpg ~ factor(cyl), mpg ~ ordered(cyl)]
slips:
  python:
    - [" - effect[place]", ""]
  r:
    - [" - effect[place]", ""]
