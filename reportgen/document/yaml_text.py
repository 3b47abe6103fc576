"""YAML as mappings, lists and text, with the line of everything in it.

Scalars stay as they were typed, so `1.10` is a good title and `no` a good name. The schema turns them
into numbers and truth values where it wants those.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from reportgen.errors import Faults, Location, Pinned, ReportError

KeyPath: TypeAlias = tuple[str | int, ...]

MAX_VALUES = 50_000
MAX_CHARACTERS = 20_000_000
MAX_DEPTH = 30
TRUTH = {"yes": True, "on": True, "no": False, "off": False}  # in YAML 1.1, which R Markdown reads

_SINGLE_QUOTES = "Put the value in 'single quotes'"
_SYNTAX_FIXES = {
    "escape": f"{_SINGLE_QUOTES}: between double quotes, YAML gives a backslash a meaning of its own.",
    "'`'": f"{_SINGLE_QUOTES}: YAML lets no value start with a backtick.",
    "'\\t'": "Indent with spaces, not tabs.",
    "mapping values": f"Check the indentation. If the value has a colon in it: {_SINGLE_QUOTES.lower()}.",
    "expected ':'": "Write `key: value`, with a space after the colon.",
}
_EATEN_COMMAND = re.compile(
    r"(?<!\\)(?:\\\\)*(\\(?:[abefvNLP][a-zA-Z]*|[tr][a-z]+|n(?:u|eq?|abla|ot|otin|ewcommand|onumber)\b))"
)
_PROSE_KEYS = {"title", "subtitle", "heading", "text", "fig-cap", "fig-alt", "tbl-cap", "code-summary"}
_LAYOUT = re.compile(r"^[ \xa0-]*+(?:[\w.-]++:\xa0+)?", re.MULTILINE)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class Bare(str):
    """A scalar typed without quotes, which may stand for a number or a truth value."""


class RCode(str):
    """A scalar tagged `!expr` or `!r`, which R is to evaluate."""


def typed(value: Any) -> Any:
    """Turn unquoted scalars into numbers and truth values. This is for values that have no schema."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if not isinstance(value, Bare):
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if _NUMBER.fullmatch(value) and not re.match(r"0\d", value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return str(value)


@dataclass
class KeyLocations:
    """The line of each key, and the line where its text begins, which for a `|` block is one lower."""

    start: Location
    keys: dict[KeyPath, Location] = field(default_factory=dict)
    texts: dict[KeyPath, Location] = field(default_factory=dict)

    def of(self, *path: str | int) -> Location:
        """The place of the key, or else of its nearest parent."""
        return self.keys.get(path) or (self.of(*path[:-1]) if path else self.start)

    def of_text(self, *path: str | int) -> Location:
        return self.texts.get(path) or self.of(*path)

    def under(self, *path: str | int) -> "KeyLocations":
        """The places of the keys under one key."""
        keys, texts = (
            {key[len(path) :]: at for key, at in places.items() if key[: len(path)] == path != key}
            for places in (self.keys, self.texts)
        )
        return KeyLocations(self.of(*path), keys, texts)


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML between the opening `---` lines, and the rest. Blank lines keep both on their line numbers."""
    if comment := re.match(r"(?s)\s*<!--(?>.*?-->)(?=\s*\n---\n\w)", text):
        text = "\n" * comment[0].count("\n") + text[comment.end() :]
    lines = text.split("\n")
    first = next((i for i, line in enumerate(lines) if line.strip()), 0)
    if lines[first].strip() != "---":
        return "", text
    last = next((i for i in range(first + 1, len(lines)) if lines[i].rstrip() in ("---", "...")), None)
    if last is None:
        raise ReportError("the front matter is never closed", "End it with a line of three dashes: ---")
    return "\n" * (first + 1) + "\n".join(lines[first + 1 : last]), "\n" * (last + 1) + "\n".join(
        lines[last + 1 :]
    )


def load(text: str, start: Location) -> tuple[Any, KeyLocations]:
    """The value of YAML `text` whose first line is at `start`."""
    text = _LAYOUT.sub(lambda found: found[0].replace("\xa0", " "), text)  # as pasted from a web page
    try:
        root = _composed(text)
    except MarkedYAMLError as error:
        raise _syntax_error(error, start) from None
    except YAMLError as error:
        line = text.count("\n", 0, getattr(error, "position", 0))
        raise ReportError("this line holds a control character", "Retype it.", start.below(line)) from None
    except RecursionError:
        raise ReportError(f"the YAML is nested more than {MAX_DEPTH} deep", "", start) from None
    reader = _Reader(text, start)
    value = None if root is None else reader.value(root, (), in_braces=False)
    reader.faults.raise_any()
    return value, reader.places


@lru_cache(maxsize=256)  # lessons repeat their chunks' options from page to page
def _composed(text: str) -> Node | None:
    return YAML(typ="safe", pure=True).compose(text)


def _syntax_error(error: MarkedYAMLError, start: Location) -> ReportError:
    problem = error.problem or "it cannot be read"
    unfinished = "simple key" in (error.context or "") or "stream end" in problem or "of stream" in problem
    mark = error.context_mark if unfinished and error.context_mark else error.problem_mark
    usual = f"Check the indentation and brackets. If a value starts with a symbol: {_SINGLE_QUOTES.lower()}."
    fix = next((fix for sign, fix in _SYNTAX_FIXES.items() if sign in problem), usual)
    return ReportError(f"broken YAML: {problem}", fix, start.below(mark.line if mark else 0))


class _Reader:
    def __init__(self, text: str, start: Location) -> None:
        self.text = text
        self.places = KeyLocations(start)
        self.faults = Faults()
        self.values = self.characters = 0

    def at(self, node: Node) -> Location:
        return self.places.start.below(node.start_mark.line)

    def value(self, node: Node, path: KeyPath, in_braces: bool) -> Any:
        self.count(node, len(path))
        if isinstance(node, ScalarNode):
            return self.scalar(node, path, in_braces)
        if isinstance(node, SequenceNode):
            self.places.keys |= {(*path, i): self.at(item) for i, item in enumerate(node.value)}
            return [self.value(item, (*path, i), bool(node.flow_style)) for i, item in enumerate(node.value)]
        assert isinstance(node, MappingNode)
        mapping = {}
        for name, (key, item) in self.entries(node, len(path)).items():
            self.places.keys[(*path, name)] = self.at(key)
            if node.flow_style and item.value == "" and not item.style and not key.style:
                self.split_at_comma(key)
            else:
                mapping[name] = self.value(item, (*path, name), bool(node.flow_style))
        return mapping

    def count(self, node: Node, depth: int) -> None:
        self.values += 1
        self.characters += len(node.value)
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS or depth > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values, {MAX_CHARACTERS:,} characters and {MAX_DEPTH} levels"
            fix = f"With every *alias expanded, the limits are {limits}."
            raise ReportError("the YAML is too large", fix, self.at(node))

    def entries(self, node: Node, depth: int) -> dict[str, tuple[Any, Any]]:
        """A mapping's key and value nodes by name, with `<<` merged in."""
        self.count(node, depth)
        if not isinstance(node, MappingNode):
            raise ReportError("only a mapping can be merged with <<", "", self.at(node))
        merged: dict[str, tuple[Any, Any]] = {}
        own: dict[str, tuple[Any, Any]] = {}
        for key, item in node.value:
            if not isinstance(key, ScalarNode):
                raise ReportError("YAML reads this as a key", f"{_SINGLE_QUOTES}.", self.at(key))
            if key.value == "<<":
                for source in item.value if isinstance(item, SequenceNode) else [item]:
                    merged = self.entries(source, depth + 1) | merged
            elif key.value in own:
                first = self.at(own[key.value][0]).line
                fix = f"It is also on line {first}. Rename or remove one."
                self.faults.add(ReportError(f"the key '{key.value}' appears twice", fix, self.at(key)))
            else:
                own[key.value] = (key, item)
        return merged | own

    def scalar(self, node: ScalarNode, path: KeyPath, in_braces: bool) -> str | None:
        at = self.at(node)  # only a block's lines are lines of the file
        self.places.texts[path] = at.below(1) if node.style in ("|", ">") else Pinned(at.file, at.line)
        source = self.text[node.start_mark.index : node.end_mark.index]
        if node.style == '"' and (eaten := _EATEN_COMMAND.search(source)):
            message = f"between double quotes, YAML turns {eaten[1]} into a control character"
            self.faults.add(ReportError(message, f"{_SINGLE_QUOTES}.", self.at(node)))
        if node.tag in ("!expr", "!r"):
            return RCode(node.value)
        if node.style:
            return str(node.value)
        if in_braces and node.value.count("(") > node.value.count(")"):
            self.split_at_comma(node)
        lost = re.compile(r" +(#(?:\d| \d+ *$).*)", re.MULTILINE).match(self.text, node.end_mark.index)
        if lost and path and path[-1] in _PROSE_KEYS:
            message = f"YAML reads '{lost[1]}' as a comment and drops it"
            self.faults.add(ReportError(message, f"{_SINGLE_QUOTES}.", self.at(node)))
        return None if node.value in ("", "~", "null", "NULL") else Bare(node.value)

    def split_at_comma(self, node: Node) -> None:
        fix = f"{_SINGLE_QUOTES}, and write a space after each key's colon."
        self.faults.add(
            ReportError("inside brackets, YAML splits this value at its comma", fix, self.at(node))
        )
