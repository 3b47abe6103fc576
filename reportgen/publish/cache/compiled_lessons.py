"""Compiled lessons, kept from build to build: compiling them is most of a small handout's run."""

import re

from jinja2 import Environment
from jinja2.bccache import Bucket, BytecodeCache

from reportgen.document import Document
from reportgen.document.catalog import lesson_file
from reportgen.lessons.writing import templating
from reportgen.publish.cache.store import Cache

_NAMED = re.compile(r"""<%-?\s*(?:import|from)\s+["']([\w/.-]+)""")


class _CompiledLessons(BytecodeCache):
    """Keeps Jinja's bytecode in our cache. Jinja itself discards code whose source has changed."""

    def __init__(self, cache: Cache, scope: object) -> None:
        self._cache = cache
        self._scope = scope

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._cache.load((self._scope, bucket.key)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._cache.store((self._scope, bucket.key), bucket.bytecode_to_string())


def reuse_compiled_lessons(document: Document, cache: Cache, installation: str) -> Environment:
    # Jinja applies filters to constants as it compiles, and our filters differ by language.
    language = document.settings.language
    compiled = _CompiledLessons(cache, ("lesson", installation, language))
    lessons = templating.lesson_environment(document.template_folder, language)
    lessons.bytecode_cache = compiled
    return lessons


def compile_ahead(document: Document, names: list[str], cache: Cache, installation: str) -> None:
    """Fill the cache with these built-in lessons and what they import, while a worker is still loading."""
    lessons = reuse_compiled_lessons(document, cache, installation)
    code = "R" if document.settings.language == "r" else "py"
    files = [f"{name}/{file}.jinja" for name in names for file in ("text.md", f"code.{code}")]
    files.append(f"_shared/stages.{code}.jinja")
    for file in files:
        if path := lesson_file(file, None):
            lessons.get_template(file)
            files += [name for name in _NAMED.findall(path.read_text("utf-8")) if name not in files]
