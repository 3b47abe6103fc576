refuses: [intercept-only, perfect, constant, quasi]
slips:
  python: [["m = len(columns)", "m = len(terms)"]]
  r: [["which.min(sapply", "which.max(sapply"]]
