slips:
  python:
    - ["h / h.mean()", "h / h.max()"]
  r:
    - ["X %*% V %*% t(X)", "X %*% t(X)"]
