title: A permutation test
summary: The distribution of a t or F statistic over shuffles of the reduced model's residuals (Freedman and Lane).
tests: [t, F]
facts: resampling.permutation.Permutation
options:
  term: {description: "A coefficient or term to test against 0, in place of a hypothesis; by default the first term."}
  replicates: {description: "The number of shuffles; by default 9,999, or fewer on large data.", type: integer, min: 19, max: 100000}
