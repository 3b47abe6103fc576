"""What people call the rows that sum up a table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# By the kind of summary. Those after the bar are also names and abbreviations: Max, SD for South Dakota.
_WORDS = {
    "total": "total totals subtotal subtotals totaal totale totaux gesamt insgesamt summe suma sum sums"
    " | all overall somme",
    "mean": "mean means average averages avg mittelwert durchschnitt moyenne promedio"
    " | ave overall all media",
    "median": "median medians médiane | mediana",
    "quantile": "quartile quantile percentile | qu q1 q3 p25 p75",
    "spread": "stdev stddev deviation variance | sd std dev se sem stderr error var range iqr",
    "minimum": "minimum | minima min lowest",
    "maximum": "maximum | maxima max highest",
    "count": "| count n",
}
_KINDS: dict[str, tuple[str, ...]] = {}
for _kind, _listed in _WORDS.items():
    for _word in _listed.replace("|", "").split():
        _KINDS[_word] = (*_KINDS.get(_word, ()), _kind)
_PLAIN = {word for listed in _WORDS.values() for word in listed.partition("|")[0].split()}
# Words that may stand beside those without making a name of them.
_QUALIFIERS = {"grand", "sub", "class", "column", "group", "section", "course", "sample", "standard", "st"}
_QUALIFIERS |= {"points", "pts", "marks", "score", "scores", "value", "of", "the", "for", "row", "students"}
_QUALIFIERS |= {"first", "third", "1st", "3rd", "lower", "upper", "25th", "75th"}
_LIMIT = re.compile(
    r"(total )?(points|pts|marks|score) (possible|available)|(possible|max|maximum) (points|pts|marks?|score)"
    r"|(max|maximum) possible( \w+)?|out of|full marks"
)
_MOST_WORDS = 5


class SummaryLabel(NamedTuple):
    kinds: tuple[str, ...]  # of summary that the label may announce
    plain: bool  # whether any reader would take it so: unlike "Max", "SD" and "Total Recall"

    @property
    def may_be_subtotal(self) -> bool:
        return bool({"total", "mean", "spread"}.intersection(self.kinds))


def meanings(labels: Sequence[str]) -> dict[str, SummaryLabel]:
    """Those of `labels` that sound like a summary's."""
    if len(labels) > 1000:  # A million IDs are searched as one text, which is far quicker.
        text = "\n".join(labels).lower()
        present = [word for word in (*_KINDS, "possible") if len(word) > 1 and word in text]
        found = re.compile(f"(?i)\\b({'|'.join(present)})\\b")
        labels = list(filter(found.search, labels)) if present else []
    return {label: meaning for label in labels if (meaning := _meaning(label))}


def _meaning(label: str) -> SummaryLabel | None:
    parts = re.findall(r"[^\W_]+", re.sub(r"\(.*\)$", "", label.casefold())) if len(label) < 60 else []
    if _LIMIT.fullmatch(" ".join(parts)):
        return SummaryLabel(("limit", "maximum"), plain=True)
    known = [part for part in parts if part in _KINDS]
    if not known or len(parts) > _MOST_WORDS:
        return None
    whole = all(part in _KINDS or part in _QUALIFIERS for part in parts)
    if not whole and _PLAIN.isdisjoint(known):
        return None
    plain = not _PLAIN.isdisjoint(known) if whole else parts[-1] in ("total", "totals", "subtotal")
    return SummaryLabel(tuple(dict.fromkeys(kind for part in known for kind in _KINDS[part])), plain)
