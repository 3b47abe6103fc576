"""Code that gives a factor its levels. R is told our order, since its own depends on its locale."""

from collections.abc import Collection

from reportgen.expressions import levels_of
from reportgen.tables.cells.cleaning import text_columns
from reportgen.tables.script import DATA, TableScript, python_column, r, r_call, r_column, span

MOST_LEVELS = 2000  # text with more distinct values names its rows, and stays text in R
LISTED_LEVELS = 20


def factors_in_r(script: TableScript, names: Collection[str], *, others: bool = False) -> None:
    """Add the R that makes factors of the text among `names`.

    With `others`, it sorts the remaining text too, without naming any of it.
    """
    rest = []
    for name, column in text_columns(script.frame):
        if name in names:
            factor_in_r(script, name)
        elif others and 0 < column.nunique() <= MOST_LEVELS:
            rest.append(list(script.frame.columns).index(name) + 1)
    if rest:
        sort = 'function(x)\n  factor(x, unique(x[order(tolower(enc2utf8(x)), method = "radix")]))'
        columns = f"{DATA}[{r(span(rest))}]"
        script.show(r_code=f"{columns} <- lapply({columns}, {sort})")


def factor_in_r(script: TableScript, name: str) -> None:
    if script.frame[name].nunique() > MOST_LEVELS:
        return
    levels, column = levels_of(script.frame[name]), r_column(name)
    folded = [str(level).lower() for level in levels]
    if len(levels) > LISTED_LEVELS and "".join(folded).isascii() and folded == sorted(set(folded)):
        order = f'order(tolower({column}), method = "radix")'
        script.show(r_code=f"{column} <- factor({column}, unique({column}[{order}]))")
    elif levels:
        script.show(r_code=f"{column} <- {r_call('factor', column, {'levels': levels})}")


def drop_unused_levels(script: TableScript) -> None:
    for name, column in list(script.frame.select_dtypes("category").items()):
        if column.nunique() < len(column.cat.categories):
            ours = f"{python_column(name)}.cat.remove_unused_categories()"
            script.assign(name, ours, f"droplevels({r_column(name)})")
