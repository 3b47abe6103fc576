without-matrices: [mpg ~ wt, mpg ~ log(wt), mpg ~ factor(cyl)]
slips:
  python:
    - ["if weighted else 1 >> + h)", "if weighted else 0 >> + h)"]
  r:
    - ["* sqrt(h)", "* h"]
