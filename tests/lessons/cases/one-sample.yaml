awkward:
  one-sided: {of: log(holes), value: -1.125, alternative: less, alpha: 0.025, subset: holes > 2}
  ties: {of: gear > 3, value: 0.5, alternative: greater}
  tiny: {of: fat %, subset: carb > 4}
  large-mean: {of: big, value: 1000000000018}
slips:
  python: [["/ (n - 1))", "/ n)"], ["stats.t.ppf(<< quantile_code >>, degrees)", "1.96"]]
  r: [["degrees <- n - 1", "degrees <- n"]]
