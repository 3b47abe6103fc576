"""The schema of a spec. It validates specs and front matter, and editors get it as JSON Schema."""

from reportgen.document.settings.analysis import (
    DataSettings,
    FamilyName,
    HypothesisSettings,
    ModelSettings,
    TestName,
)
from reportgen.document.settings.content import ChunkOptions, NotationSettings, PartChoices, Section
from reportgen.document.settings.fields import Keys, as_list
from reportgen.document.settings.whole import Settings, Variants

__all__ = [
    "ChunkOptions",
    "DataSettings",
    "FamilyName",
    "HypothesisSettings",
    "Keys",
    "ModelSettings",
    "NotationSettings",
    "PartChoices",
    "Section",
    "Settings",
    "TestName",
    "Variants",
    "as_list",
]
