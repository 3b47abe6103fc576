awkward:
  absent-category: {of: cyl, value: {"4": 3, "6": 2, "8": 4, "12": 1}, alpha: 0.01}
  empty-cells: {of: [<blink>, carb]}
  missing: {of: [holes > 3, <blink>]}
  tiny: {of: [R&D, am], subset: carb > 2 & gear != 4 & hp > 220}
  equal-shares: {of: <blink>}
  exact-fit: {of: am, value: [0.59375, 0.40625]}
slips:
  python: [["** 2 / expected", "** 2 / observed"]]
  r: [["(nrow(observed) - 1) * (ncol(observed) - 1)", "length(observed) - 1"]]
