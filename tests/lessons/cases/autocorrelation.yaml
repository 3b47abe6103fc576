refuses: [weights, perfect, constant]
slips:
  python:
    - ["np.sqrt(1 - rho_hat**2) * v[:1]", "v[:1]"]
  r:
    - ["kappa - DW", "DW - kappa"]
