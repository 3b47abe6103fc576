without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ['.head(<< rows >>)', '.tail(<< rows >>)']
  r:
    - ['head(<< source', 'tail(<< source']
