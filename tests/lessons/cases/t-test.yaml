without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["2 * stats.t.sf", "stats.t.sf"]
    - ['"estimate", "std_error"', '{"estimate": "2 * estimate"}, "std_error"']
  r:
    - ["sqrt(v)", "v"]
