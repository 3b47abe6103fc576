import json

import jsonschema
import pytest
from ruamel.yaml import YAML

from reportgen import document

SPEC = "data: cars.csv\nmodels:\n  m: mpg ~ wt\n"


@pytest.mark.parametrize(
    ("added", "line", "words"),
    [
        ("hypothesis:\n  h: wt = 0", 4, "Did you mean 'hypotheses'"),
        ("hypotheses:\n  h:\n    h0: wt = 0\n    alternativ: less", 7, "Did you mean 'alternative'"),
        ("hypotheses:\n  h: {h0: wt = 0, alternative: lower}", 5, "'less'"),
        ("hypotheses:\n  h: {h0: wt = 0, model: mm}", 5, "Did you mean 'm'"),
        ("hypotheses:\n  h: {h0: wt = 0, hp = 0}", 5, "splits this value at its comma"),
        ("hypotheses:\n  h: {model: m}", 5, "either 'h0' or 'against'"),
        ("hypotheses:\n  h: `a b` = 0", 5, "backtick"),
        ("  n: {formula: y ~ poly(x, 2)}", 4, "splits this value at its comma"),
        ("  n: {fromula: y ~ x}", 4, "Did you mean 'formula'"),
        ("  m: y ~ x", 4, "also on line 3"),
        ("  n:", 4, "has no value"),
        ("\tn: y ~ x", 4, "not tabs"),
        ("alpha: 5%", 4, "should be a number"),
        ("alpha: 5", 4, "less than 1"),
        ("appendix: Appendix C", 4, "A letter"),
        ("title: Lab #3", 4, "'#3' as a comment"),
        ("title: Lab 3: slopes", 4, "single quotes"),
        (r'title: "$\beta$"', 4, r"\beta into a control character"),
        (r'title: "$\theta$"', 4, r"\theta"),
        (r'title: "$\nu$"', 4, r"\nu"),
        (r'title: "$\sigma$"', 4, "single quotes"),
        ("bibliography: refs.bib", 4, "there is no file refs.bib"),
        ("notation: {vector: bold}", 4, "Did you mean 'vectors'"),
        ("notation: {residual-ss: SSR, regression-ss: SSR}", 4, "different names"),
        ("css: absent.css", 4, "no file absent.css"),
        ("templates: absent", 4, "no folder absent"),
        ("variants: {roster: class.csv}", 4, "both 'roster' and 'id'"),
        ("sections:\n  - lesson: least-square", 5, "Did you mean 'least-squares'"),
        ("sections:\n  - lesson: t-test\n    hypotesis: h", 6, "Did you mean 'hypothesis'"),
        ("sections:\n  - lesson: data\n    rows: many", 6, "integer"),
        ("sections:\n  - txet: Hello", 5, "Did you mean 'text'"),
        ("sections:\n  - code: x\n    ehco: false", 6, "Did you mean 'echo'"),
        ("sections:\n  - text: |\n      Fine.\n\n      $$x", 8, "opens no formula"),
    ],
)
def test_fault_is_located_and_explained(fault, added, line, words):
    message = fault(f"{SPEC}{added}\n")
    assert message.startswith(f"doc.yaml:{line}: ")
    assert words in message


@pytest.mark.parametrize(
    "key", ["models", "hypotheses", "datasets", "params", "variants", "notation", "lessons"]
)
@pytest.mark.parametrize("value", ["y ~ x", "[y ~ x]"])
def test_a_value_in_place_of_a_mapping_gets_an_example_that_is_valid(fault, key, value):
    example = fault(f"{key}: {value}").partition("Write it as in `")[2].partition("`")[0]
    assert example.startswith(f"{key}: {{")
    jsonschema.validate(YAML().load(example), document.schema())


def test_all_static_faults_come_together(fault):
    message = fault(f"{SPEC}titel: A\nalpha: 2\nsections:\n  - lesson: sumary\n  - include: absent.md\n")
    assert [line.split(" ")[0] for line in message.splitlines() if line[0] != " "] == [
        f"doc.yaml:{line}:" for line in (5, 4, 7, 8)
    ]


def test_values_stay_as_typed(read):
    settings = read(
        f"{SPEC}title: 1.10\nsubtitle: no\ndate: 2027-01-04\nalpha: 1e-2\nparams: {{a: 007, b: 1e3, c: no}}"
    ).settings
    assert (settings.title, settings.subtitle, settings.date, settings.alpha) == (
        "1.10",
        "no",
        "2027-01-04",
        0.01,
    )
    assert settings.params == {"a": "007", "b": 1000.0, "c": "no"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_spec_reads_the_same_however_it_was_saved(read, encoding, newline):
    text = f"{SPEC}title: Régression — 5 €\n".replace("\n", newline)
    assert read(text.encode(encoding)).settings.title == "Régression — 5 €"


def test_aliases_merge_but_cannot_explode(read, fault):
    spec = "data: a.csv\nmodels:\n  a: &base {formula: y ~ x, weights: w}\n  b: {<<: *base, formula: y ~ z}\n"
    assert read(spec).settings.models["b"].weights == "w"
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}x]\n" for i in range(1, 12))
    assert "too large" in fault(bomb)
    assert "too large" in fault("a: &a [*a]")
    assert "limit of 5 MB" in fault(b"#" * 5_000_001)


def test_overrides(read, fault):
    spec = f"{SPEC}params: {{n: 10, name: Ann}}"
    settings = read(spec, n="20", alpha="0.1", seed="7", data="other.csv", language="R").settings
    assert (settings.params["n"], settings.alpha, settings.seed, settings.language) == (20, 0.1, 7, "r")
    assert settings.data.path == "other.csv"
    assert "Did you mean 'name'" in fault(spec, nmae="Bo")


def test_front_matter_of_other_tools_gets_one_notice(read):
    doc = read(
        """
        ---
        author: [{name: Ann, email: a@example.org, affiliations: [{name: Hill College}]}]
        jupyter: python3
        execute: {echo: false, freeze: auto}
        output:
          html_document: {toc: no, code_folding: hide, theme: united, fig_width: 5}
          pdf_document: default
        params: {n: {label: Size, value: 3}}
        ---
        Text.
        """,
        "doc.Rmd",
    )
    settings = doc.settings
    assert (settings.toc, settings.code_fold, settings.execute.echo, settings.execute.fig_width) == (
        False,
        True,
        False,
        5,
    )
    assert (settings.params, settings.author[0].affiliation) == ({"n": 3}, "Hill College")
    assert settings.freeze
    (notice,) = doc.notices
    assert all(word in notice for word in ("jupyter", "theme", "pdf_document", "email"))


def test_course_defaults_keep_their_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "week").mkdir()
    (tmp_path / "defs.tex").write_text(r"\newcommand{\R}{\mathbb R}")
    (tmp_path / "course.yaml").write_text(
        "data: d.csv\nmacros: defs.tex\nparams: {a: 1, b: 2}\nchapters: [week/one.md]"
    )
    (tmp_path / "week/one.md").write_text("---\nparams: {b: 3}\n---\nText.")
    course = document.read_course(tmp_path / "course.yaml")
    doc = document.read(course.pages[0].path, course=course)
    assert (doc.settings.data.path, doc.settings.params) == ("../d.csv", {"a": 1, "b": 3})
    assert "mathbb" in doc.macros


def test_schema_accepts_our_specs_and_refuses_a_misspelt_key(root):
    validator = jsonschema.Draft202012Validator(json.loads(json.dumps(document.schema())))
    for path in (root / "specs").rglob("*.yaml"):
        validator.validate(YAML(typ="safe").load(path))
    assert not validator.is_valid({"titel": "A"})
    assert not validator.is_valid({"sections": [{"lesson": "data", "rows": "many"}]})


def test_only_a_prose_edit_keeps_the_program(read):
    def program(text, alpha="0.05"):
        return read(
            f"{SPEC}alpha: {alpha}\nsections:\n  - text: |\n      {text}\n  - summary\n"
        ).program_digest(False)

    assert program("One.") == program("Two\n      lines, $x$.") != program("One.", alpha="0.1")
    assert program("`{python} round(data['wt'].mean(), 2)`") not in (None, program("One."))
    for reads_anything in ("open('f').read()", "data.query('@x')", "data.__class__", "data.to_csv('f')"):
        assert program(f"`{{python}} {reads_anything}`") is None
    assert program("`r 1 + 1`") is None


def test_an_override_is_the_same_kind_of_thing_as_its_default(read, fault):
    spec = "params: {k: 2, on: true, sizes: [1], id: a}\nsections: [text: A]"
    params = read(spec, k="2.5", on="no", sizes="3,4", id="007").settings.params
    assert params == {"k": 2.5, "on": False, "sizes": [3, 4], "id": "007"}
    assert "should be a number" in fault(spec, k="two")


def test_a_fault_in_a_quoted_text_is_at_its_line(fault):
    assert fault('sections:\n- text: "A\\n\\n![B](absent.png)"').startswith("doc.yaml:2: ")
