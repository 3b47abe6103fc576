refuses: [intercept-only]
without-matrices: [log(mpg) ~ log(wt), mpg ~ factor(cyl)]
slips:
  python:
    - ["np.diag(A @ cov_beta @ A.T)", "A**2 @ np.diag(cov_beta)"]
    - ['(ratios["estimate"] - 1)', 'changes["estimate"]']
  r:
    - ["diag(A %*% cov_beta %*% t(A))", "A^2 %*% diag(cov_beta)"]
