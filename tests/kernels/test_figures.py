from xml.etree import ElementTree

import pytest

from reportgen.kernels import warm_up


@pytest.fixture(autouse=True)
def libraries(py):
    py.run("import numpy as np, pandas as pd, matplotlib.pyplot as plt")


def size(figure):
    root = ElementTree.fromstring(figure.data)
    return tuple(round(float(root.get(side).removesuffix("pt")) / 72, 2) for side in ("width", "height"))


@pytest.mark.parametrize(
    "code",
    [
        "plt.hist([1, 2])\nplt.xlim(0, 3)\nplt.xticks([1, 2])\nplt.axis('equal')",
        "plt.boxplot([1, 2])\nplt.bar([1], [2])",
        "_, axes = plt.subplots(1, 2)\naxes[0].set(xlim=(0, 1))\naxes[1].set_ylim(0, 1)",
        "plt.imshow(np.eye(2))\nplt.colorbar()",
        "pd.DataFrame({'a': [1, 2]}).hist()",
        "import matplotlib\nmatplotlib.use('Agg')\nplt.plot([1])\nplt.show()",
        "figure, ax = plt.subplots()\nfigure",
    ],
)
def test_drawing_shows_one_figure_and_nothing_else(py, code):
    assert py.kinds(code) == "Code Figure"
    assert py.kinds("x = 1") == "Code"


def test_figures_come_where_they_were_shown(py):
    code = "for i in (1, 2):\n  print(i)\n  plt.plot([i])\n  plt.show()\nplt.plot([3])\nplt.ylim()"
    assert py.kinds(code) == "Code Printed Figure Printed Figure Code Printed Figure"


def test_a_figure_that_is_added_to_appears_once_and_complete(py):
    [figure] = py.figures("plt.subplots()[0]\nplt.title('Fit')\nplt.xlabel(r'$\\beta$')\nplt.ylabel('R&D')")
    assert figure.alt == "Fit. Plot of R&D against beta"


def test_the_same_plot_has_the_same_bytes(py):
    code = "plt.scatter(range(50), range(50))\nplt.imshow(np.eye(2))"
    first = py.figures(code)
    warm_up()
    assert py.figures(code) == first
    assert len(first[0].data) < 20_000


def test_size_is_for_one_chunk_and_grows_to_hold_labels(py):
    assert size(py.figures("plt.plot([1, 2])", fig_width=8, fig_height=4)[0]) == (8, 4)
    assert size(py.figures("plt.plot([1, 2])")[0]) == (6.4, 3.8)
    assert size(py.figures("plt.barh(['a long label, far wider than the margin'], [1])")[0])[0] > 8


def test_heavy_data_become_pixels(py):
    [figure] = py.figures("plt.scatter(*np.random.normal(size=(2, 50_000)))")
    assert b"<image" in figure.data and len(figure.data) < 200_000


def test_a_label_that_cannot_be_drawn_is_an_error_and_leaves_no_figure(py):
    assert py.error("1\nplt.title(r'$\\nope$')").where.line == 111
    assert py.kinds("x = 1") == "Code"


def test_words_take_the_pages_type_unless_they_are_math_or_in_the_authors_font(py, root):
    (figure,) = py.figures("plt.xlabel('a < b')\nplt.ylabel('$x^2$')\nplt.title('Mine', family='monospace')")
    texts = [text.text for text in ElementTree.fromstring(figure.data).iterfind(".//{*}text")]
    assert [text for text in texts if not text[0].isdigit()] == ["a < b"]
    serif = (
        (root / "templates/page.css").read_text("utf-8").partition("--serif: ")[2].partition(", serif;")[0]
    )
    assert serif.replace(", ", ",").replace('"', "'").encode() in figure.data


def tick_labels(figure):
    return [text.text for text in ElementTree.fromstring(figure.data).iterfind(".//{*}text")]


def test_an_axis_has_the_ticks_that_r_would_give_it(py):
    [figure] = py.figures("plt.plot([1.513, 5.424], [0, 100])\nplt.ylim(100, 0)")
    # From R: plot(c(1.513, 5.424), c(0, 100)); axTicks(1); axTicks(2)
    assert tick_labels(figure) == ["2", "3", "4", "5", "0", "20", "40", "60", "80", "100"]


@pytest.mark.parametrize(
    "choice",
    [
        "ax.locator_params(axis='x', nbins=9)",
        "ax.get_xticklabels()[3].set_color('red')",
        "ax.xaxis.set_major_formatter('{x:.1f}')",
        "twin = ax.twinx(); twin.set_yticks([]); twin.get_xticklabels(); twin.xaxis.get_major_ticks()",
    ],
)
def test_ticks_that_the_code_has_touched_are_left_alone(py, choice):
    [figure] = py.figures(f"_, ax = plt.subplots()\nax.plot([1.513, 5.424], [0, 1])\n{choice};")
    assert tick_labels(figure)[:9] == [f"{n / 2:.1f}" for n in range(3, 12)]


def test_labels_given_to_automatic_ticks_stay_on_them(py):
    [figure] = py.figures(
        "_, ax = plt.subplots()\nax.bar(range(8), 1)\nax.set_xticklabels(list(' abcdefgh'))"
    )
    assert "".join(tick_labels(figure)).startswith("abcdefgh")


@pytest.mark.parametrize(
    "style", ["pass", "ax.grid(ls=':'); ax.tick_params(colors='red', top=True, rotation=9)"]
)
def test_thinned_ticks_look_like_those_that_matplotlib_makes(py, style):
    code = f"fig, ax = plt.subplots()\nax.plot([1.5, 5.4], [0, 100])\n{style}\n"
    assert py.figures(code) == py.figures(f"{code}ax.set(xticks=range(2, 6), yticks=range(0, 101, 20));")


def test_a_label_that_is_styled_after_showing_changes_alone(py):
    py.figures("fig, ax = plt.subplots()\nax.plot([1.5, 5.4], [0, 100])\nplt.show()")
    [figure] = py.figures("ax.get_xticklabels()[1].set_fontsize(31)\nfig")
    assert figure.data.count(b"31px") == 1
