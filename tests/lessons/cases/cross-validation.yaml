refuses: [perfect, constant]
slips:
  python: [["e / (1 - leverage)", "e / np.sqrt(1 - leverage)"], ["<< dealing >>", "K = 10; fold = np.arange(32) % K + 1"]]
  r: [["<< dealing >>", "K <- 10; fold <- sample(K, 32, replace = TRUE)"]]
