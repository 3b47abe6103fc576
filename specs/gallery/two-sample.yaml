data:
  path: ../../data/toothgrowth.csv
  observation: guinea pig
  labels:
    len: cell length
    supp: supplement
hypotheses:
  h: {test: two-sample, of: len ~ supp}
sections:
  - two-sample
