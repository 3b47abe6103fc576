"""knitr's ways of choosing and hiding, each tried with marker words and compared with knitr itself.

A word in capitals marks code or text. `say("x")` prints OUT_X, a word that the code itself does not hold.
"""

import re
import subprocess

import pytest

from reportgen.errors import ReportError

START = """---
params: {key: false}
---
```{r, include=FALSE}
say <- function(word) cat(paste0("OUT_", toupper(word)), "\\n")
```
"""
FILES = {
    "child.Rmd": "---\ntitle: TITLE\n---\nCHILD_TEXT\n\n```{r}\nsay('child') # CHILD_CODE\n```\n",
    "leaves.Rmd": "STAYS\n\n```{r, echo=FALSE}\nknitr::knit_exit(fully = FALSE)\n```\n\nSECRET\n",
    "part/inner.Rmd": "```{r}\nsay(readLines('word.txt'))\n```\n\n```{r, child='deeper.Rmd'}\n```\n",
    "part/deeper.Rmd": "DEEPER\n",
    "part/word.txt": "part\n",
    "word.txt": "home\n",
    "code.R": "# ---- one ----\nsay('one') # FILE_ONE\n# ---- two ----\nsay('two') # FILE_TWO\n",
    "common.R": "knitr::opts_chunk$set(echo = FALSE)\n",
}


def chunk(options="", code="say('secret') # SECRET", engine="r"):
    return f"```{{{engine} {options}}}\n{code}".rstrip() + "\n```\n\n"


def setup(code):
    return chunk("include=FALSE", f"library(knitr)\n{code}")


SHOWN = chunk("", "say('shown') # SHOWN")
PLAIN = "say('plain') # PLAIN"
WRAPPING = "usual <- knit_hooks$get('{0}')\nknit_hooks$set({0} = function(x, options) {1})".format

# PLAIN marks code that is hidden, but belongs in the script. No file may hold SECRET.
CASES = {
    "echo false": chunk("echo=FALSE", PLAIN),
    "include false": chunk("include=F", PLAIN),
    "default": setup("opts_chunk$set(echo = FALSE)") + chunk("", PLAIN) + chunk("echo=TRUE", "1 # SHOWN"),
    "sourced default": setup("source('common.R')") + chunk("", PLAIN),
    "echo by number": chunk("echo=-c(1, 3)", "a <- 'PLAIN'\nsay('b'); 'SHOWN'\nsay(\n'c')\n'LAST'"),
    "eval by number": chunk("eval=c(1, 3)", "say('a')\nsay(\n'b')\nsay('c')"),
    "warnings by number": chunk("warning=2", "warning(toupper('first'))\nwarning(toupper('second'))"),
    "condition": chunk("include=params$key") + SHOWN,
    "condition on echo": chunk("echo=params$key", "x <- 'SECRET'; say('a')"),
    "condition on numbers": chunk("echo=if (params$key) TRUE else 1", "'SHOWN'\nx <- 'SECRET'"),
    "condition on results": chunk("echo=FALSE, results=ifelse(params$key, 'asis', 'hide')"),
    "condition on the default": setup("opts_chunk$set(include = params$key)") + chunk(),
    "default under a condition": setup("if (!params$key) opts_chunk$set(include = FALSE)") + chunk(),
    "purl": chunk("include=FALSE, purl=FALSE"),
    "neither run nor shown": chunk("eval=FALSE, echo=FALSE") + SHOWN,
    "template": setup("opts_template$set(key = list(include = params$key))") + chunk("opts.label='key'"),
    "template over a default": setup(
        "opts_chunk$set(echo = FALSE)\nopts_template$set(key = list(echo = params$key, results = 'hide'))"
    )
    + chunk("opts.label='key'"),
    "option hook": setup("opts_hooks$set(mine = function(o) { o$include <- params$key; o })")
    + chunk("mine=TRUE")
    + SHOWN,
    "alias": setup("set_alias(show = 'include')") + chunk("show=FALSE"),
    "silent hooks": setup("knit_hooks$set(source = function(...) '', output = function(...) '')") + chunk(),
    "source hook": setup(WRAPPING("source", "usual(x[!grepl('# cut', x)], options)"))
    + chunk("", "x <- 'SHOWN'\ny <- 'SECRET' # cut\nsay('a')"),
    "output hook": setup(WRAPPING("output", "usual(xfun::split_lines(x)[1:options$lines], options)"))
    + chunk("lines=2", "for (word in c('a', 'b', 'secret')) say(word)"),
    "own listing": setup(
        "knit_hooks$set(source = function(x, ...) paste(c('\\n```r', x, '```\\n'), collapse = '\\n'))"
    )
    + SHOWN,
    "chunk hook": setup(WRAPPING("chunk", "if (isTRUE(options$mine)) 'BLANK' else usual(x, options)"))
    + chunk("mine=TRUE")
    + chunk("mine=TRUE, echo=FALSE", "x <- 'SECRET'")
    + SHOWN,
    "comment round a chunk": setup("knit_hooks$set(mine = function(before) if (before) '<!--' else '-->')")
    + chunk("mine=TRUE")
    + chunk("mine=TRUE, echo=FALSE"),
    "text round a chunk": setup(
        "knit_hooks$set(mine = function(before) toupper(if (before) 'up' else 'down'))"
    )
    + chunk("mine=TRUE, results='hide'", "say('secret') # SHOWN"),
    "inline hook": setup("knit_hooks$set(inline = toupper)") + "A `r 'word'`.\n",
    "ref.label": chunk("ref.label=c('b', 'a'), echo=FALSE", "")
    + chunk("a, eval=FALSE", "say('a') # FIRST")
    + chunk("b, eval=FALSE", "say('b') # SECOND"),
    "appendix": chunk("echo=FALSE, listed=TRUE", "say('a') # LISTED")
    + chunk("echo=FALSE", PLAIN)
    + chunk("ref.label=knitr::all_labels(listed == TRUE), eval=FALSE", ""),
    "label again": chunk("a", "say('a') # TWICE") + chunk("a", ""),
    "label in code": chunk("a, eval=FALSE, echo=FALSE", "say(x) # INNER") + chunk("", "x <- 'x'\n<<a>>"),
    "code and file": chunk("code=paste0('say(\"a\") # ', toupper('made'))", "") + chunk("file='code.R'", ""),
    "read_chunk": setup("read_chunk('code.R')") + chunk("two", ""),
    "root.dir": setup("opts_knit$set(root.dir = 'part')")
    + chunk("", "say(readLines('word.txt'))")
    + "`r toupper(readLines('word.txt'))`\n",
    "R.options": chunk("R.options=list(word='a')", "say(getOption('word'))")
    + chunk("", "say(getOption('word', 'b'))"),
    "slip for a size": chunk("fig.hieght=3, fig.algin='left', fig.show=TRUE", "say('a')"),
    "one word from two statements": chunk("echo=FALSE, results='asis'", "cat('ONE')\ncat('WORD') # PLAIN"),
    "warnings to the console": chunk("warning=NA", "warning(toupper('secret')) # SHOWN"),
    "defaults restored": setup("opts_chunk$set(echo = FALSE)")
    + setup("opts_chunk$restore(); render_markdown()")
    + SHOWN,
    "hold": chunk("results='hold'", "say('a') # FIRST\nsay('b') # SECOND"),
    "knit_child": chunk("echo=FALSE, results='asis'", "cat(knitr::knit_child('child.Rmd', quiet = TRUE))"),
    "asis": chunk("echo=params$key", "SECRET", "asis") + chunk("", "SHOWN", "asis"),
    "asis by default": setup("opts_chunk$set(echo = params$key)") + chunk("", "SECRET", "asis"),
    "own engine": setup("knit_engines$set(loud = function(o) if (o$echo) toupper(o$code))")
    + chunk("", "word", "loud")
    + chunk("echo=params$key", "secret", "loud"),
    "child": chunk("child='child.Rmd', echo=FALSE", "") + SHOWN,
    "child under a condition": chunk("child=if (params$key) 'child.Rmd'", "")
    + chunk("child='child.Rmd', eval=params$key", "")
    + SHOWN,
    "child in a folder": chunk("child='part/inner.Rmd'", "") + chunk("", "say(readLines('word.txt'))"),
    "exit": "BEFORE\n\n"
    + chunk("", "knitr::knit_exit()\nsay('last')")
    + "SECRET\n\n"
    + chunk("", "stop('SECRET')"),
    "exit in the text": "BEFORE `r knitr::knit_exit()`\n\n" + chunk() + "SECRET\n",
    "exit from a child": chunk("child='leaves.Rmd'", "") + "AFTER\n",
}


def markers(text):
    text = re.sub(r"<!--.*?-->|data:image\S+", "", text, flags=re.DOTALL).replace("\\_", "_")
    return [word for word in re.findall(r"\b[A-Z][A-Z_]+\b", text) if word not in ("TRUE", "FALSE")]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture(scope="module")
def knitted(rscript, tmp_path_factory):
    """The Markdown that knitr makes of each case."""
    folder = tmp_path_factory.mktemp("knitr")
    write(folder, FILES | {f"case {name}.Rmd": START + body for name, body in CASES.items()})
    knit = """for (file in Sys.glob("case *.Rmd")) {
      knitr::knit(file, quiet = TRUE, envir = list2env(list(params = list(key = FALSE)), globalenv()))
      for (kept in list(knitr::opts_hooks, knitr::opts_template, knitr::knit_hooks)) kept$restore()
    }"""
    subprocess.run([rscript, "-e", knit], cwd=folder, check=True, capture_output=True)
    return {name: (folder / f"case {name}.md").read_text("utf-8") for name in CASES}


@pytest.fixture
def build(make, rscript, tmp_path):
    write(tmp_path, FILES)
    return lambda body, name="a.Rmd", **options: make(START + body, name, **options)


@pytest.mark.parametrize("name", CASES)
def test_the_page_is_knitrs_and_no_file_holds_what_a_condition_hid(build, knitted, name):
    built = build(CASES[name])
    assert markers(built.text()) == markers(knitted[name])
    for format in ("html", "json", "script", "ipynb"):
        assert "SECRET" not in built.text(format), format
    for format in ("script", "ipynb"):
        assert ("PLAIN" in built.text(format)) == ("PLAIN" in CASES[name]), format


@pytest.mark.parametrize("name", ["echo by number", "ref.label", "label in code", "root.dir", "own listing"])
def test_the_script_prints_what_the_page_shows(build, rscript, tmp_path, name):
    built = build(CASES[name])
    (tmp_path / "a.R").write_text(built.text("script"))
    printed = subprocess.run([rscript, "a.R"], capture_output=True, text=True, check=True).stdout
    assert printed.split() == built.printed.split() != []


def test_what_a_condition_shows_is_in_the_script(build):
    built = build(CASES["condition"], key="true")
    assert "OUT_SECRET" in built.text() and "# SECRET" in built.text("script")


@pytest.mark.parametrize("engine", ["r", "python"])
@pytest.mark.parametrize(
    "hiding",
    [
        "class.source='hidden', class.output='d-none'",
        "attr.source='style=\"display: none\"', results='hide'",
        "class.source=if (!params$key) 'hidden', results='hide'",
        "mine=TRUE",
    ],
)
def test_classes_and_hooks_hide_code_in_either_language(build, engine, hiding):
    hook = setup("opts_hooks$set(mine = function(o) { o$include <- FALSE; o })")
    built = build(hook + chunk(hiding, "print('SECRET')", engine) + chunk("", "print('SHOWN')", engine))
    assert markers(built.text()) == ["SHOWN", "SHOWN"]
    assert all("SECRET" not in built.text(format) for format in ("html", "script", "ipynb"))


def test_purl_false_leaves_shown_code_out_of_the_script(build):
    built = build(chunk("purl=FALSE", "1 # SHOWN"))
    assert "SHOWN" in built.text() and "SHOWN" not in built.text("script")


def test_only_a_solution_may_refer_to_a_solution(build):
    body = f"::: solution\n{chunk('a')}:::\n\n{chunk('ref.label=knitr::all_labels(), eval=FALSE', '')}"
    body += f"::: solution\n{chunk('a', '')}:::\n"
    assert "SECRET" not in build(body).text()
    assert markers(build(body, solutions=True).text()).count("SECRET") == 2


def test_fig_keep(build):
    """The counts are of the files that knitr 1.42 writes."""
    code = "plot(1, main = 'One')\nabline(h = 1)\nplot(2, main = 'Two')"
    kept = {"'high'": "One Two", "'all'": "One One Two", "'first'": "One", "'last'": "Two", "'none'": ""}
    kept |= {"c(1, 2)": "One One", "-1": "One Two"}
    figures = build("".join(chunk(f"fig.keep={keep}", code) for keep in kept)).outputs("Figure")
    assert [figure.alt[:3] for figure in figures] == " ".join(kept.values()).split()


def test_hooks_on_figures(build):
    hooks = """knit_hooks$set(wide = function(before) if (before) par(mfrow = c(1, 2)),
      plot = function(x, options) if (options$label == 'cut') '' else sprintf('<img src="%s">', x))"""
    built = build(
        setup(hooks) + chunk("wide=TRUE, fig.asp=0.5", "plot(1)\nplot(2)") + chunk("cut", "plot(3)")
    )
    [figure] = built.outputs("Figure")
    assert b'viewBox="0 0 504 252"' in figure.data


def test_code_can_read_the_front_matter(make, rscript):
    front = "---\nstudent: yes\ncourse: {name: SHOWN}\n---\n"
    body = (
        chunk("include=!isTRUE(rmarkdown::metadata$student)", "'SECRET'")
        + "`r rmarkdown::metadata$course$name`"
    )
    assert markers(make(front + body, "a.Rmd").text()) == ["SHOWN"]


def test_the_knitr_key(make, rscript, tmp_path):
    write(tmp_path, FILES)
    front = (
        "---\nknitr:\n  opts_knit: {root.dir: part}\n  opts_chunk: {echo: no, R.options: {digits: 3}}\n---\n"
    )
    code = chunk("", "cat(readLines('word.txt'), pi) # PLAIN") + chunk(
        "", "print(open('word.txt').read())", "python"
    )
    built = make(front + code, "a.qmd")
    assert built.printed.split() == ["part", "3.14", "part"] and "PLAIN" not in built.text()


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        (chunk("ehco=FALSE"), 7, "Did you mean 'echo'?"),
        (chunk("", "#| echo: true\n#| renderings: [a]\n1"), 9, "ignore: [renderings]"),
        (chunk("", "knitr::opts_chunk$set(secret = TRUE)") + SHOWN, 11, "unknown key 'secret'"),
        (chunk("", "knitr::knit_hooks$set(document = toupper)"), 8, "'document' hook"),
        (chunk("class.source=paste0('solu', 'tion')"), 7, "would be shown to students"),
        (chunk("echo=absent"), 7, "Error: object 'absent' not found"),
        (chunk("echo=1 +* 2"), 7, "unexpected '*'"),
        (chunk("a, eval=FALSE", "1\nstop('here')") + chunk("ref.label='a'", ""), 9, "here"),
    ],
)
def test_what_cannot_be_honoured_is_refused_at_its_line(build, body, line, words):
    with pytest.raises(ReportError) as caught:
        build(body)
    assert caught.value.where.line == line and words in str(caught.value)


def test_an_author_may_do_without_an_option(make, rscript):
    for engine in ("r", "python"):
        body = chunk("", "#| renderings: [a]\nprint(1)", engine)
        assert "1" in make(f"---\nignore: [renderings]\n---\n{body}", "a.qmd").printed


def test_r_code_runs_without_knitr(build, tmp_path):
    # A broken package of that name, first on the library path, stands for a missing one.
    write(tmp_path, {"knitr/DESCRIPTION": "Package: knitr\nVersion: 1.0\n", ".Rprofile": ".libPaths('.')\n"})
    built = build(CASES["condition"] + CASES["echo false"] + chunk("", "isNamespaceLoaded('knitr')"))
    assert markers(built.text()) == ["SHOWN", "OUT_SHOWN", "OUT_PLAIN"] and built.printed.endswith("FALSE")
    assert "PLAIN" in built.text("script") and "SECRET" not in built.text("script")
    with pytest.raises(ReportError, match=r'install.packages\("knitr"\)'):
        build(CASES["ref.label"])


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("::: {.content-hidden}", ":::"),
        ("::: solution", ":::"),
        ('<div class="a hidden">', "</div>"),
        ('<div class="solution">', "</div>"),
    ],
)
def test_a_hook_may_put_a_chunk_in_a_block_that_hides_it(build, opening, closing):
    hook = f"knit_hooks$set(mine = function(before) if (before) '\\n{opening}\\n' else '\\n{closing}\\n')"
    chunks = [chunk(f"mine=TRUE, {options}") for options in ("echo=TRUE", "echo=FALSE", "results='hide'")]
    built = build(setup(hook) + "".join(chunks) + SHOWN)
    assert markers(built.text()) == ["SHOWN", "OUT_SHOWN"]
    assert all("SECRET" not in built.text(format) for format in ("html", "script", "ipynb"))


def test_a_script_defines_only_the_parameters_that_its_own_code_uses(make, rscript, tmp_path):
    write(tmp_path, {"part.Rmd": chunk("", "params$a")})
    body = chunk("child='part.Rmd'", "") + chunk("include=1 > 2", "params$b")
    body += f"::: hidden\n{chunk('', 'params$c')}:::\n"
    script = make(f"---\nparams: {{a: SHOWN, b: SECRET, c: SECRET}}\n---\n{body}", "a.Rmd").text("script")
    assert "SHOWN" in script and "SECRET" not in script


def test_a_string_in_the_text_is_markdown_only_if_the_code_says_so(build):
    page = build("`r '**a**'`, `r I('**b**')` and `r knitr::asis_output('*c*')`.").text("html")
    assert "**a**, <strong>b</strong> and <em>c</em>." in page
