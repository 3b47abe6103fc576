"""A course's front page."""

from reportgen.errors import Location
from reportgen.markup.nodes import Text
from reportgen.render.edition import make_edition
from reportgen.render.html.page import page_html
from reportgen.render.site import Site, search_index
from reportgen.report import Report


def site_files(site: Site, front: Report | None = None) -> dict[str, bytes]:
    """Make `index.html` and the search index. `front` gives the page its authors, style and any text."""
    front = front or Report(Location("course.yaml"), (Text(site.title),), ())
    html = page_html(make_edition(front, "index", site))
    return {"index.html": html.encode(), **search_index(site)}
