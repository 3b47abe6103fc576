awkward:
  one-sided: {of: [holes, fat %], alternative: less}
  tiny: {of: [R&D, mpg], subset: carb == 3}
  ties: {of: [am == 1, gear]}
  nearly-a-line: {of: [hp, exact + wt / 1000 - 2 * wt]}
  large-mean: {of: [big, $10-$20]}
slips:
  python: [["np.sqrt(n - 3)", "np.sqrt(n - 2)"]]
  r: [["sqrt(1 - r^2)", "sqrt(1 - r)"]]
