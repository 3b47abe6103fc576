"""What a lesson is told about its document: the settings, the data, the models and the tests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.document.settings import Settings
from reportgen.lessons.subject import Subject
from reportgen.stats import Fit, Hypothesis
from reportgen.stats.effects import Effects
from reportgen.stats.samples import SampleTest
from reportgen.tables.dataset import Dataset


@dataclass(frozen=True)
class Situation:
    """Where a lesson stands in its document."""

    settings: Settings
    options: Mapping[str, Any]
    subject: Subject
    dataset: Dataset
    origin: Dataset  # as the spec names it, where the page reads a CSV that students are given
    source: str  # the table's name in the page's code
    simulated: bool
    models: Mapping[str, Fit]
    hypotheses: Mapping[str, Hypothesis]
    tested: Mapping[str, str]  # each hypothesis's model
    sample_tests: Mapping[str, SampleTest]  # the hypotheses that need no model
    sources: Mapping[str, str]  # the name in code of each model's table
    template_folder: Path | None
    use_model: Callable[[str], Fit]  # another model, if the lesson suits it; the results file then lists it
    computed: Callable[[str, str], Any]  # a value from the code, by the name of its chunk and an expression
    effects_of: Callable[[Fit, float], Effects]  # at a confidence level; the document's lessons share them
    r_has: Callable[[str], bool]
