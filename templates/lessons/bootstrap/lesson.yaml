title: The bootstrap
summary: A standard error and a percentile interval from resampling cases, and from resampling residuals.
facts: resampling.bootstrap.Bootstrap
options:
  term: {description: The coefficient to follow; by default the first slope.}
  replicates: {description: "The number of resamples of each kind; by default 2,000, or fewer on large data.", type: integer, min: 50, max: 100000}
  level: {description: The confidence level; by default 1 − alpha., type: number}
