"""The results file: strict JSON at full precision."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from reportgen.render.edition import Edition

FORMAT = 1


def files(edition: Edition) -> dict[str, bytes]:
    report = edition.report
    results = {
        "format": FORMAT,
        "title": edition.plain_title,
        **({"solutions": True} if report.solutions else {}),
        **({"variant": report.variant} if report.variant is not None else {}),
        "models": {},
        "hypotheses": {},
        **report.results,
        "checks": [asdict(check) for check in report.checks],
        "data": [{"source": source.shown_as, "sha256": source.sha256} for source in report.sources],
        "versions": report.versions,
    }
    text = json.dumps(_strict(results), indent=1, ensure_ascii=False, allow_nan=False)
    return {f"{edition.stem}.json": f"{text}\n".encode()}


def _strict(value: Any) -> Any:
    """Replace NaN and infinity, which JSON lacks, with null."""
    if isinstance(value, Mapping):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
