without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ['<< "n - 1" if intercept else "n" >>]', 'n]']
    - ['<< TSS >> = np.sum((y - y_bar) ** 2)', '<< TSS >> = np.sum(y**2)']
  r:
    - ['df_residual, n)', 'df_residual, n - 1)']
