awkward:
  one-sided: {of: [holes, drat], value: -0.125, alternative: greater}
  odd-names: {of: [R&D, $10-$20], subset: carb > 4}
  ties: {of: [gear, same]}
slips:
  python: [["<< distance >> / s_d", "<< distance >> / first.std()"]]
  r: [["paired = TRUE", "paired = FALSE"]]
