awkward:
  everything: {}
  odd-names: {columns: [holes, same, big, $10-$20, <blink>, am]}
  lone-values: {columns: [holes, same, <blink>], by: carb}
  odd-groups: {columns: [fat %, vs], by: <blink>}
slips:
  python: [["/ (n - 1))", "/ n)"]]
  r: [["quantile(x))", "quantile(x, type = 6))"]]
