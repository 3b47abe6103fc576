refuses: [one-predictor, intercept-only, one-factor, cell-means, constant]
slips:
  python:
    - ["Z = X[:, 1:] - X[:, 1:].mean(axis=0)", "Z = X[:, 1:]"]
  r:
    - ["inflation^(1 / lengths(blocks))", "inflation / lengths(blocks)"]
