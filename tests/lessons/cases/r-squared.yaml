without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ['R2 = << RegSS >>', 'R2 = << RSS >>']
  r:
    - ['R2_adjusted <- 1 - ', 'R2_adjusted <- ']
