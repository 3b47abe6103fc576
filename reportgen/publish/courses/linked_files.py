"""The files that a project's pages link to, such as data and slides. As in Quarto, they go into the site."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from reportgen.document.files import Files, beside
from reportgen.render.site import Site

_LARGEST = 500 * 10**6
# A document's source holds its solutions, and a page is ours to write.
_NEVER = (".qmd", ".rmd", ".md", ".markdown")


def linked_files(site: Site, root: Path, files: Files) -> Iterator[tuple[str, bytes]]:
    """Yield the name in the site and the content of each local file that a reader's page links to."""
    pages = {os.path.splitext(page.source)[0] for page in site.pages}
    linked = {
        beside(Path(page.source), unquote(address.path), root)
        for page in site.pages
        for address in map(urlsplit, page.links)
    }
    for path in sorted(linked):
        if path.is_relative_to(root) and path.suffix.lower() not in _NEVER and not path.is_dir():
            is_page = path.suffix == ".html" and str(path.with_suffix("")) in pages
            name = path.relative_to(root).as_posix()
            if not is_page and "/." not in f"/{name}" and files.exists(path):
                yield name, files.content(path, _LARGEST)
