"""What a report ends with: its checks, grouped so that sixty of them take a few lines."""

from collections.abc import Iterable
from typing import NamedTuple

from reportgen.report import Check


class CheckGroup(NamedTuple):
    lesson: str
    subject: str
    labels_by_rule: dict[str, list[str]]


def group_checks(checks: Iterable[Check]) -> list[CheckGroup]:
    groups: dict[tuple[str, str], dict[str, list[str]]] = {}
    for check in dict.fromkeys(checks):
        groups.setdefault((check.lesson, check.subject), {}).setdefault(check.rule, []).append(check.label)
    return [CheckGroup(lesson, subject, rules) for (lesson, subject), rules in groups.items()]
