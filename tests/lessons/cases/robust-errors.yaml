refuses: [perfect, constant]
slips:
  python:
    - ["(1 - leverage) ** -2", "(1 - leverage) ** -1"]
  r:
    - ['"n / df_residual * " if vcov.kind == "HC1"', '""']
