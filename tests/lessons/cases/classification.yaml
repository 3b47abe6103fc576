slips:
  python:
    - ["specificity = confusion[1, 1]", "specificity = confusion[1, 0]"]
    - ["groupby(-p_hat)", "groupby(p_hat)"]
  r:
    - ["(head(hits, -1) + tail(hits, -1)) / 2", "(head(hits, -1) + tail(hits, -1))"]
