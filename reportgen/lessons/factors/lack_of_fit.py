"""The residual sum of squares, split by groups of replicates into pure error and lack of fit."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.inference.distributions import f_log_p


@dataclass(frozen=True)
class Split:
    columns: list[str]  # in which replicates agree
    groups: int
    replicated: int  # the groups of more than one row
    df_lack: int
    df_pure: int
    ss_lack: float
    ss_pure: float

    @property
    def statistic(self) -> float:
        return (self.ss_lack / self.df_lack) / (self.ss_pure / self.df_pure)

    @property
    def log_p(self) -> float:
        return f_log_p(self.statistic, self.df_lack, self.df_pure)

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)


def split_residuals(fit: LinearFit) -> Split:
    """Replicates share a fitted value, so the split can be made from the residuals alone."""
    design = fit.design
    columns = list(dict.fromkeys(name for each in design.variables.values() for name in each.columns))
    group = np.zeros(fit.n, dtype=np.intp)
    if columns:
        table = design.data[columns].iloc[design.rows].reset_index(drop=True)
        group = table.groupby(columns, dropna=False, observed=True, sort=False).ngroup().to_numpy()
    w = np.ones(fit.n) if design.weights is None else design.weights
    residuals, sizes = fit.residuals.to_numpy(), np.bincount(group)
    mean = (np.bincount(group, w * residuals) / np.bincount(group, w))[group]
    return Split(
        columns=columns,
        groups=len(sizes),
        replicated=int(np.count_nonzero(sizes > 1)),
        df_lack=len(sizes) - fit.rank,
        df_pure=fit.n - len(sizes),
        ss_lack=float(w @ mean**2),
        ss_pure=float(w @ (residuals - mean) ** 2),
    )
