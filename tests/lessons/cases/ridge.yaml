refuses: [intercept-only, perfect, constant]
slips:
  python: [["penalty * np.eye", "n * penalty * np.eye"]]
  r: [["colMeans(Z^2)", "colSums(Z^2) / (n - 1)"]]
