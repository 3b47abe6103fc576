import pickle

import pytest

from reportgen.errors import ReportError
from reportgen.render import render
from reportgen.render.html.index import site_files
from reportgen.render.site import Site, summarise


def site_of(**reports):
    return Site("Course", tuple(summarise(report, stem) for stem, report in reports.items()))


def test_pages_refer_to_each_other_and_know_their_neighbours(make):
    one = make.report("See @eq-b.", chapter=1)
    site = pickle.loads(pickle.dumps(site_of(one=one, two=make.report("$$x$$ {#eq-b}", appendix="A"))))
    page = render(one, "html", "one", site)["one.html"].decode()
    assert 'href="two.html#eq-b">Equation A.1<' in page
    assert 'rel="next" href="two.html"' in page
    assert 'rel="prev"' not in page


def test_a_label_on_two_other_pages_is_ambiguous(make):
    one, other = make.report("@eq-b"), make.report("$$x$$ {#eq-b}")
    with pytest.raises(ReportError, match="several pages: two, three"):
        render(one, "html", "one", site_of(one=one, two=other, three=other))


def test_the_fingerprint_follows_only_what_other_pages_show(make):
    def fingerprint(*blocks, **fields):
        return site_of(a=make.report(*blocks, "$$x$$ {#eq-b}", **fields)).fingerprint()

    assert fingerprint("Old") == fingerprint("New")
    assert len({fingerprint(), fingerprint(title="Other"), fingerprint("$$y \\tag{1}$$ {#eq-a}")}) == 3


def test_the_search_holds_no_solution_or_uncited_note(make):
    report = make.report("Visible\n\n[^a]: SECRET", make.box("solution", "SECRET", make.cell("SECRET")))
    index = site_files(site_of(a=report))["search-index.js"]
    assert b"Visible" in index
    assert b"SECRET" not in index
