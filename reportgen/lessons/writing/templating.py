"""The Jinja environment of lessons, with delimiters that neither LaTeX nor Markdown uses."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, nodes, pass_context
from jinja2.runtime import Context
from jinja2.utils import missing
from jinja2.visitor import NodeTransformer

from reportgen.document.catalog import lesson_folders
from reportgen.document.files import Files
from reportgen.document.yaml_text import split_front_matter
from reportgen.lessons.writing.filters import filters
from reportgen.lessons.writing.tags import LessonTags
from reportgen.report import Language

FACTS = "_facts"  # under this key a template is given the object whose attributes are its names

_JINJA_NAMES = {"loop", "caller", "varargs", "kwargs", "self", "super"}


class _LessonLoader(FileSystemLoader):
    """Leaves out the front matter, and keeps the line numbers."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, None]:  # type: ignore[override]
        paths = [Path(folder, template) for folder in self.searchpath]
        path = next((path for path in paths if path.is_file()), paths[0])
        return split_front_matter(Files().text(path))[1], str(path), None


class _FactsContext(Context):
    def resolve_or_missing(self, key: str) -> Any:
        found = super().resolve_or_missing(key)
        facts = self.parent.get(FACTS)
        if found is missing and facts and (hasattr(type(facts), key) or key in vars(facts)):
            return getattr(facts, key)
        return found


class _LookUpWhereUsed(NodeTransformer):
    """Makes a template look up each name where it is used.

    Jinja looks up all names before it starts, but a fact must wait until a sentence needs it.
    """

    def __init__(self, tree: nodes.Template) -> None:
        self._own = set(_JINJA_NAMES)
        for node in tree.find_all((nodes.Name, nodes.Macro, nodes.Import, nodes.FromImport)):
            match node:
                case nodes.Name(ctx="store" | "param") | nodes.Macro():
                    self._own.add(node.name)
                case nodes.Import():
                    self._own.add(node.target)
                case nodes.FromImport():
                    self._own |= {name if isinstance(name, str) else name[1] for name in node.names}

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if node.name in self._own:
            return node
        place = {"lineno": node.lineno, "environment": node.environment}
        return nodes.Filter(nodes.Const(node.name, **place), "_look_up", [], [], None, None, **place)


class _LessonEnvironment(Environment):
    context_class = _FactsContext

    def compile(self, source: Any, name: Any = None, filename: Any = None, *more: Any) -> Any:
        tree = self.parse(source, name, filename)
        return super().compile(_LookUpWhereUsed(tree).visit(tree), name, filename, *more)


def _naming_filter(method: str) -> Callable[..., str]:
    return pass_context(lambda context, *given: getattr(context.resolve("naming"), method)(*given))


def lesson_environment(folder: Path | None, language: Language) -> Environment:
    # A worker keeps the templates that it has loaded, and must not go on using one that a new file overrides.
    return _environment(folder, language, frozenset(folder.rglob("*.jinja") if folder else ()))


@cache
def _environment(folder: Path | None, language: Language, files: frozenset[Path]) -> Environment:
    env = _LessonEnvironment(
        loader=_LessonLoader(lesson_folders(folder)),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=StrictUndefined,
        optimized=False,  # the optimizer takes far longer than it saves
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        extensions=["jinja2.ext.do", LessonTags],
    )
    env.filters.update(filters(language))
    env.filters.update({name: _naming_filter(name) for name in ("name", "axis", "amount", "change")})
    env.filters["_look_up"] = pass_context(Context.resolve)
    return env
