"""A model's fitted equation, with the estimates put in."""

from typing import Any

import numpy as np

from reportgen.lessons.facts import Facts
from reportgen.lessons.writing.filters import tex_sum
from reportgen.stats.fitting.compensated import Array

MOST_TERMS = 20


def tidy_estimates(facts: Facts[Any]) -> Array:
    """The estimates, with those that are only rounding error set to 0."""
    return np.where(np.abs(facts.fit.beta) > 1e-10 * facts.precision.beta_scale, facts.fit.beta, 0)


def linear_predictor_tex(facts: Facts[Any]) -> str:
    columns = map(facts.column_tex, facts.fit.names[:MOST_TERMS])
    terms = tex_sum(tidy_estimates(facts)[:MOST_TERMS], columns, min(facts.digits, 4))
    more = [r"+ \cdots"] * (facts.fit.rank > MOST_TERMS) + [r"+ \text{offset}"] * facts.has_offset
    return " ".join(terms + more)
