refuses: [perfect, constant]
slips:
  python:
    - ["(1 - leverage) ** -2", "(1 - leverage) ** -1"]
    - ["BP = n * R2_spread", "BP = df_residual * R2_spread"]
  r:
    - ['"n / df_residual * " if vcov.kind == "HC1"', '""']
