refuses: [intercept-only, no-intercept, cell-means, perfect, constant]
slips:
  python: [["np.abs(psi) - lambdas, 0", "np.abs(psi) - lambdas / 2, 0"], ["predictors[~out].std(axis=0)", "scales"]]
  r: [["/ (K - 1))", "/ K)"]]
