"""Where an author's link leads once the documents that it names have become pages."""

import os
import posixpath
import re
from urllib.parse import quote, unquote

from reportgen.render.numbering import Numbering, label_key
from reportgen.render.site import Site

_LOCAL = re.compile(r"(?![a-zA-Z][\w+.-]*:|//)([^?#]*)(.*)", re.DOTALL)


def resolved(address: str, suffix: str, stem: str, numbering: Numbering, site: Site | None) -> str:
    """The address for the page `stem`, written as a file with that suffix."""
    if not (local := _LOCAL.fullmatch(address)):
        return address
    path, rest = unquote(local[1]), local[2]
    name, typed_suffix = posixpath.splitext(path)
    own = next((page for page in site.pages if page.stem == stem), None) if site else None
    if not (site and own):
        is_document = typed_suffix.lower() in (".qmd", ".rmd")
        return f"{quote(name)}.{suffix}{rest}" if is_document else address
    if not path:
        # A book is one text, so `#label` may be in any of its chapters.
        label = label_key(rest[1:])
        homes = [page for page in site.pages if label in page.targets]
        if len(homes) != 1 or any(place.anchor == label for place in numbering.order):
            return address
        return f"{quote(homes[0].stem)}.{suffix}#{homes[0].targets[label].anchor}"
    if path.startswith("/") and site.mirrors_sources:
        path = site.root + path[1:]
    wanted = os.path.normpath(os.path.join(os.path.dirname(own.source), path or "."))
    for page in site.pages:
        page_name = os.path.splitext(page.source)[0]
        if (
            wanted in (page.source, f"{page_name}.html", page_name)
            or os.path.join(wanted, "index") == page_name
        ):
            target = page.targets.get(label_key(rest[1:]))
            return f"{quote(page.stem)}.{suffix}" + (f"#{target.anchor}" if target else rest)
    if typed_suffix.lower() in (".qmd", ".rmd"):  # one that has yet to build, or is a draft
        return f"{quote(posixpath.splitext(path)[0])}.{suffix}{rest}"
    return address if path == unquote(local[1]) else quote(path or "./") + rest
