"""Expected output is what R 4.2 prints at its console."""

import os
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest

from reportgen.errors import Location, ReportError
from reportgen.kernels import start
from reportgen.kernels.r import process
from reportgen.report import Code, Html, Message, Printed, Verbatim


def test_records_follow_their_statements(r):
    code = "\n# note\nx <- 1\n\nx; x +\n  1\n"
    code += 'f <- function() {\n  cat("a\\n"); message("é"); log(-1)\n}\nf()\n# end'
    records = r.run(code)
    assert "\n".join(record.source for record in records if isinstance(record, Code)) == code.strip()
    assert [record for record in records if not isinstance(record, Code)] == [
        Printed("[1] 1\n[1] 2"),
        Printed("a"),
        Message("message", "é"),
        Message("warning", "Warning in log(-1): NaNs produced"),
        Printed("[1] NaN"),
    ]
    assert r.kinds("# only a comment") == r.kinds("invisible(1)") == "Code"
    assert r.run("") == ()
    assert r.outputs('cat("# A\\n")', asis=True) == [Verbatim("# A\n")]
    assert r.printed("NULL") == "NULL"


def test_a_frame_or_matrix_is_a_table_only_where_one_is_asked_for(r):
    frame = 'data.frame(b = c(-36.614719, 0.13076061), n = c(1L, NA), g = factor(c("a", "bb")))'
    assert r.kinds(frame) == r.kinds("anova(lm(mpg ~ wt, mtcars))", tables=True) == "Code Printed"
    (table,) = r.outputs(frame, tables=True)
    assert (table.header, table.numeric, table.stub) == (("b", "n", "g"), (True, True, False), 0)
    assert table.rows == (("-36.61472", "1", "a"), ("0.1307606", "NA", "bb"))
    assert [row[0] for row in table.even_rows] == ["-36.61472", "0.13076"]
    (table,) = r.outputs("table(am = mtcars$am, vs = mtcars$vs)", tables=True)
    assert (table.header, table.rows) == (("am \\ vs", "0", "1"), (("0", "12", "7"), ("1", "6", "7")))
    (table,) = r.outputs('noquote(rbind(wt = c(m = "-1.5*"), "(0.6)"))', tables=True)
    assert (table.rows, table.numeric) == ((("wt", "-1.5*"), ("", "(0.6)")), (False, True))


def test_an_axis_has_true_minus_signs_and_is_otherwise_as_r_draws_it(r):
    start = 'plot(c(-1, 1), 1:2, xlab = "", ylab = "", '
    labels = r'c("\u22121.0", "\u22120.5", "0.0", "0.5", "1.0")'
    (usual,) = r.figures(start + 'frame.plot = FALSE, yaxt = "n")')
    (by_hand,) = r.figures(start + f"axes = FALSE); axis(1, -2:2 / 2, {labels})")
    assert usual.data == by_hand.data


def test_the_author_cannot_disturb_our_code(r):
    assert r.printed("ls()") == "character(0)"
    r.run("rm(list = ls(all.names = TRUE))\npaste <- c <- lapply <- function(...) stop('masked')")
    r.run("system('echo done'); cat('done\\n', file = stderr()); setwd('..'); options(OutDec = ',')")
    assert r.value("rnorm(1)") == pytest.approx(-0.6264538)  # set.seed(1); rnorm(1)
    assert os.path.samefile(r.value("getwd()"), ".")
    assert r.printed("print.a <- function(x, ...) cat('mine')\nstructure(1, class = 'a')") == "mine"
    assert r.value("isNamespaceLoaded('knitr')") is False


def test_digits(r):
    r.run("options(digits = 3)")
    assert [r.printed("pi"), r.printed("pi", digits=5), r.printed("pi")] == [
        "[1] 3.14",
        "[1] 3.1416",
        "[1] 3.14",
    ]


def test_text_is_utf8_in_any_locale(folder, rscript, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    with start("r", seed=1, digits=7) as kernel:
        assert kernel.run('β <- "é→"; cat(β, nchar(β))', Location("a"))[1] == Printed("é→ 2")


def test_errors_have_their_line_and_a_fix(r):
    r.run("weight <- 1")
    for code, expected in {
        "wieght": "Did you mean 'weight'?",
        "sumary(1)": "Did you mean 'summary'?",
        "library(absent)": 'install.packages("absent")',
        "2 +* 3": "unexpected '*'",
        "'\\q'": "unrecognized escape",
        "stop('a \"b\"')": 'Error: a "b"',
        "quit()": "quit()",
        "readline()": "keyboard",
        "readLines('stdin')": "keyboard",
        "read.csv('no.csv')": "cannot open file 'no.csv'",
        "f <- function() f(); f()": "Error",
        "knitr::include_graphics('no.png')": "no.png",
    }.items():
        error = r.error(f"1\n\n# note\n{code}\n2")
        assert error.where == Location("doc.md", r.line + 3), code
        assert expected in str(error)
    with pytest.raises(ReportError, match=r"doc.md:5: Error: object 'wieght' not found"):
        r.value("wieght")


def test_the_script_prints_the_same_and_runs_past_an_allowed_error(r, rscript, folder):
    (folder / "data").mkdir()
    assert r.kinds("stop('no')\nrunif(1)\nsetwd('data')", allow_error=True) == "Code error Code Printed Code"
    assert r.kinds("1 +* 2", allow_error=True) == "Code error"
    r.run("list.files(pattern = 'data')")
    (folder / "a.R").write_text(r.script())
    printed = subprocess.run([rscript, "a.R"], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [record.text for record in r.records if isinstance(record, Printed)]


@pytest.mark.parametrize(
    ("code", "words"), [("base::quit()", "quit()"), ("tools::pskill(Sys.getpid(), 9)", "crash")]
)
def test_the_end_of_r_is_located(r, code, words):
    error = r.error(f"1\n{code}")
    assert error.where.line == 11 and words in error.message


def test_plots(r):
    [built] = r.figures("plot(cars, main = 'Cars')\nabline(0, 3)\nlegend('top', legend = 'β')", fig_width=4)
    assert built.alt == "Cars. Plot of dist against speed"
    assert ElementTree.fromstring(built.data).get("viewBox") == "0 0 288 360"
    assert r.kinds("plot(1)\n1\nplot(2)") == "Code Figure Code Printed Code Figure"
    assert len(r.figures("par(mfrow = c(2, 2))\nfor (i in 1:5) plot(i)")) == 2
    assert len(r.figures("plot(lm(dist ~ speed, cars))")) == 4
    assert len(r.figures("plot(1)\ndev.off()\nplot(2)\ndev.new()\nplot(3)")) == 3
    assert len(r.figures("pdf('own.pdf')\nplot(1)\ndev.off()\nplot(2)")) == 1
    assert r.figures("image(volcano, useRaster = TRUE)") == r.figures("image(volcano, useRaster = TRUE)")
    assert [figure.media_type for figure in r.figures("plot(rnorm(5000))")] == ["image/png"]
    assert sorted(os.listdir()) == ["own.pdf"]


def test_loading_grid_does_not_repeat_a_plot(r):
    assert len(r.figures("plot(1:3)\nlibrary(grid)\n1")) == 1


def test_grid_plots(r):
    r.run("library(ggplot2)\np <- ggplot(cars, aes(speed, dist)) + geom_point()")
    code = "p\nfor (i in 1:2) print(p + ggtitle(i))"
    alts = [figure.alt for figure in r.figures(f"{code}\nlattice::xyplot(dist ~ speed, cars)")]
    assert alts == [f"{title}Plot of dist against speed" for title in ("", "1. ", "2. ", "")]
    assert list(r.kernel.versions()) == ["R", "ggplot2"]


def test_what_knitr_makes_is_shown(r, folder):
    [table] = r.outputs("knitr::kable(data.frame(x = 1), caption = 'One')")
    assert table.markdown.split() == ["Table:", "One", "|", "x|", "|--:|", "|", "1|"]
    assert r.outputs("knitr::asis_output('*a*')") == [Verbatim("*a*")]
    assert isinstance(r.outputs("knitr::kable(cars[1, ], 'html')")[0], Html)
    assert r.printed("cars[1, ]") == "  speed dist\n1     4    2"
    (folder / "a.png").write_bytes(b"\x89PNG")
    assert r.figures("knitr::include_graphics('a.png')")[0].data == b"\x89PNG"


def test_values(r):
    for expression, expected in {
        "1 / 3": 1 / 3,
        "nrow(cars)": 50,
        "c(a = TRUE)": True,
        "c(a = 1, b = -Inf, c = NA)": [1.0, float("-inf"), float("nan")],
        "factor(c('u', 'v'))": ["u", "v"],
        "as.Date('2020-01-02')": "2020-01-02",
        "matrix(1:4, 2)": [[1, 3], [2, 4]],
        "t(1:2) %*% 1:2": 5.0,
        "table(c(1, 1, 2))": [2, 1],
        "data.frame(a = 1, b = factor('u'))": [[1.0, "u"]],
        "list(a = 1, b = 'x')": [1.0, "x"],
        "y ~ x": "y ~ x",
        "numeric()": [],
        "z <- 2": "",
        "z": 2.0,
    }.items():
        assert repr(r.value(expression)) == repr(expected)


def test_values_cross_unchanged(r):
    floats = np.random.default_rng(1).normal(size=50) * np.logspace(-200, 200, 50)
    text = 'a"b\\c\n\t`é` \x01'
    r.kernel.define("params", {"fat %": floats.tolist(), "text": text, "none": None, "empty": {}, "n": 3})
    assert r.value("params$`fat %`") == floats.tolist()
    assert r.value("params$text") == text
    assert r.value("names(params)") == ["fat %", "text", "none", "empty", "n"]
    assert np.array_equal(r.kernel.numbers("matrix(params[[1]], 10, byrow = TRUE)"), floats.reshape(10, 5))
    assert r.kernel.numbers("params$n").shape == ()
    assert np.isnan(r.kernel.numbers("c(NA, 1)")).tolist() == [True, False]


def test_draws_inside_a_kept_state_shift_nothing(r):
    with r.kernel.keeping_random_state():
        inside = r.value("runif(2)")
    assert r.value("runif(2)") == inside


def test_a_missing_r_or_evaluate_says_what_to_install(folder, rscript, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ReportError, match="Install R"):
        patch.setenv("REPORTGEN_RSCRIPT", str(folder / "absent"))
        start("r", seed=1, digits=7)
    # A broken package of that name, first on the library path, stands for a missing one.
    (folder / "evaluate").mkdir()
    (folder / "evaluate" / "DESCRIPTION").write_text("Package: evaluate\nVersion: 1.0\n")
    (folder / ".Rprofile").write_text(".libPaths('.')\n")
    with start("r", seed=1, digits=7) as kernel, pytest.raises(ReportError, match=r'packages\("evaluate'):
        kernel.run("1", Location("a"))


def test_a_failing_rprofile_is_named(folder, rscript):
    (folder / ".Rprofile").write_text("source('renv/activate.R')\n")
    with start("r", seed=1, digits=7) as kernel, pytest.raises(ReportError, match=r"(?s)started.*\.Rprofile"):
        kernel.run("1", Location("a"))


def test_r_is_found_under_r_home_or_by_the_windows_registry(folder, monkeypatch):
    for home in ("set", "installed"):
        (folder / home / "bin").mkdir(parents=True)
        (folder / home / "bin" / "Rscript").touch(0o755)

    def open_key(hive, name):
        if (hive, name) != ("machine", r"Software\R-core\R"):
            raise FileNotFoundError
        return nullcontext({"InstallPath": (str(folder / "installed"), 1)})

    hives = {"HKEY_CURRENT_USER": "user", "HKEY_LOCAL_MACHINE": "machine"}
    monkeypatch.setitem(
        sys.modules, "winreg", SimpleNamespace(**hives, OpenKey=open_key, QueryValueEx=dict.get)
    )
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("R_HOME", str(folder / "set"))
    assert process.find_rscript() == str(folder / "set" / "bin" / "Rscript")
    monkeypatch.setenv("R_HOME", str(folder / "uninstalled"))
    with pytest.raises(ReportError, match="Rscript was not found"):
        process.find_rscript()
    monkeypatch.setattr(process, "sys", SimpleNamespace(platform="win32"))
    assert process.find_rscript() == str(folder / "installed" / "bin" / "Rscript")


def test_a_script_gives_each_figure_the_room_that_it_had(r, rscript, folder):
    r.run("par(mfrow = c(1, 3), las = 1)\nplot(1)")
    r.run("par(mar = c(4, 13, 1, 1))\nplot(1)")
    r.run("layout(matrix(1:12))\nplot(1)", fig_height=20)
    r.run("plot(1)\nstopifnot(par('las') == 0, par('mfrow') == 1, par('mar')[2] == 4.1)")
    (folder / "a.R").write_text(r.script())
    subprocess.run([rscript, "a.R"], capture_output=True, check=True)


def test_r_ends_with_the_kernel(folder, rscript):
    with start("r", seed=1, digits=7) as kernel:
        pid = kernel.value("Sys.getpid()", Location("a"))
    assert not psutil.pid_exists(pid)


def test_a_busy_r_ends_when_its_parent_is_killed(folder, rscript):
    driver = """
from reportgen.errors import Location
from reportgen.kernels import start
with start("r", seed=1, digits=7) as kernel:
    print(kernel.value("Sys.getpid()", Location("a")), flush=True)
    kernel.run("file.create('busy'); repeat {}", Location("a"))
"""
    with subprocess.Popen([sys.executable, "-c", driver], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        while not (folder / "busy").exists():
            assert parent.poll() is None
        parent.kill()
    _, alive = psutil.wait_procs([child], timeout=3)
    assert not alive or child.status() == psutil.STATUS_ZOMBIE


def test_a_widget_brings_its_scripts_and_is_the_same_on_every_build(folder, rscript):
    (folder / "draw.js").write_text("const DRAW = '</script>'")
    code = """needs <- htmltools::htmlDependency("draw", "1", getwd(), script = "draw.js")
    htmlwidgets::createWidget("dots", list(n = 'a"b'), package = "htmlwidgets", dependencies = list(needs))"""
    frames = []
    for _ in range(2):
        with start("r", seed=1, digits=7) as kernel:
            frames.append(kernel.run(code, Location("a"))[1].html)
    page = ElementTree.fromstring(frames[0]).get("srcdoc")
    assert frames[0] == frames[1]
    assert all(part in page for part in ("window.HTMLWidgets", r"const DRAW = '<\/script>'", r'"n":"a\"b"'))
