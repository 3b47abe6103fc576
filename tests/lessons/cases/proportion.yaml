awkward:
  one-sided: {of: holes > 3, value: 0.125, alternative: greater, alpha: 0.1}
  none: {of: mpg > 50}
  odd-names: {of: '`<blink>` == "<script>" ~ `R&D` > holes - 1 & am == 1', alternative: less}
  empty-cell: {of: gear == 3 ~ am, subset: carb == 1}
  exactly-null: {of: am, value: 0.40625}
slips:
  python: [["pooled = successes.sum() / sizes.sum()", "pooled = shares.mean()"]]
  r: [["correct = FALSE", "correct = TRUE"]]
