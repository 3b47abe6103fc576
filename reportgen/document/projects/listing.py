"""Quarto's `listing:`, as a Markdown list of links to the documents that it names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from reportgen.document.files import Files
from reportgen.document.layers import Layer
from reportgen.document.projects import website
from reportgen.document.projects.head import DocumentHead
from reportgen.document.projects.quarto import QuartoProject
from reportgen.document.yaml_text import typed
from reportgen.errors import ReportError

_BEYOND_US = ("template", "include", "exclude")


def listings_as_markdown(layer: Layer, project: QuartoProject, files: Files) -> Iterator[str]:
    for listing in layer.items("listing"):
        options = listing if isinstance(listing, dict) else {}
        contents = options.get("contents") or "*"
        globs = contents if isinstance(contents, list) else [contents]
        if options.keys() & _BEYOND_US or any(
            not isinstance(g, str) or g.endswith((".yml", ".yaml")) for g in globs
        ):
            fix = "Only a plain list of documents is built. To do without it, add `ignore: [listing]`."
            raise ReportError("this listing cannot be honoured", fix)
        pages = [
            path
            for path in website.rendered(project, files)
            if path != layer.path and website.draft_mode(project, path, files) == "visible"
        ]
        found = [
            *website.matching([glob for glob in globs if glob[0] != "/"], pages, layer.path.parent),
            *website.matching([glob for glob in globs if glob[0] == "/"], pages, project.root),
        ]
        sort = options.get("sort")
        field, *direction = str(sort[0] if isinstance(sort, list) else sort or "order").split()
        found = website.in_site_order(project, found, files)
        if field != "order":
            values = {
                path: str(DocumentHead.read(path, files).front_matter.at(field) or path.name)
                for path in found
            }
            found.sort(key=values.__getitem__, reverse=direction == ["desc"])
        most = typed(options.get("max-items"))
        yield "\n".join(
            _item(path, layer.path, files) for path in found[: most if isinstance(most, int) else None]
        )


def _item(path: Path, page: Path, files: Files) -> str:
    head = DocumentHead.read(path, files)
    about = head.front_matter.at("description") or head.front_matter.at("subtitle")
    address = quote(Path(os.path.relpath(path, page.parent)).as_posix())
    item = f"- [{head.title}]({address})" + (f": {about}" if about else "")
    # Live values and shortcodes belong to their own document.
    return re.sub(r"\s+", " ", re.sub(r"`(?:r |\{\w+\})[^`]*`|\{\{<.*?>\}\}", "…", item))
