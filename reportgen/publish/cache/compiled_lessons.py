"""Compiled lessons, kept from build to build: compiling them is most of a small handout's run."""

from jinja2.bccache import Bucket, BytecodeCache

from reportgen.document import Document
from reportgen.lessons.writing import templating
from reportgen.publish.cache.store import Cache


class _CompiledLessons(BytecodeCache):
    """Jinja itself discards code whose source has changed."""

    def __init__(self, cache: Cache, scope: object) -> None:
        self._cache = cache
        self._scope = scope

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._cache.load((self._scope, bucket.key)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._cache.store((self._scope, bucket.key), bucket.bytecode_to_string())


def reuse_compiled_lessons(document: Document, cache: Cache, environment: str) -> None:
    # Jinja applies filters to constants as it compiles, and our filters differ by language.
    language = document.settings.language
    compiled = _CompiledLessons(cache, ("lesson", environment, language))
    templating.environment(document.template_folder, language).bytecode_cache = compiled
