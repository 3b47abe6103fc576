"""The keys that Quarto and R Markdown know, grouped by what would happen if we ignored one.

Names are spelt with hyphens, where R Markdown has underscores. A `*` stands for any letters.
"""

import re
from fnmatch import translate

# These change how a page looks, where a file goes or how fast it is built, but not what it says.
_LOOKS = """
    *font* *color* *theme* *-style *-location *-title title-* *-meta toc-* lof lot logo brand* body-classes
    grid layout page-* pagestyle pagetitle papersize geometry margin* max-width width height linestretch
    indent* documentclass classoption hyperrefoptions number-depth secnumdepth top-level-division
    section-divs minimal code-annotations code-block-* code-copy code-download code-line-numbers code-link*
    code-overflow code-tools highlight* syntax-* listings df-print html-* math* crossref* *-hover
    anchor-sections smooth-scroll lightbox link* *-links sidebar navbar bread-crumbs reader-mode
    repo-actions back-to-top-navigation comments about fig-align fig-asp fig-caption fig-crop fig-dpi
    fig-format fig-pos fig-responsive fig-retina tbl-colwidths dev dpi smart wrap split-* config tabsets
    mermaid axe gallery thumbnails downcute-* tufte-* use-bookdown
"""
_SLIDES = """
    aspectratio auto-* background-* center* chalkboard controls* footer hash* history incremental menu
    multiplex nature navigation* *transition* preview-links progress reveal-* scrollable seal slide-*
    show-slide-number smaller titlegraphic widescreen chakra
"""
_ABOUT = """
    aliases canonical-url categories citation copyright cover-image date-format date-modified description
    doi email favicon funding github-repo image* institute keywords license open-graph slug subject tags
    thanks twitter-* url vignette biblio-* cite-method citation-package
"""
_TOOLS = """
    always-allow-html daemon* editor* engine jupyter jupytext keep-ipynb keep-md keep-tex
    keep-typ kernelspec knit site latex-* lib-dir extra-dependencies output-dir output-file output-ext
    pdf-engine* prefer-html quarto-required resource-files resources self-contained* shortcodes zotero
    df-print-paged variant html-preview
"""
# Which pages a project has, their order and their search. A course reads these.
_OF_A_PROJECT = "book draft metadata-file metadata-files order profile project search website"

# These may change what a page says, and we cannot do the same. Each has its likely fix.
_CODE_THAT_REWRITES = "It can change or hide any text, and reportgen cannot run it."
_REFUSED = {
    "filters ipynb-filters pandoc-args defaults pre-render post-render": _CODE_THAT_REWRITES,
    "template template-partials": "A template decides which text is shown. Ours go under `templates`.",
    "from reader md-extensions abbreviations file-scope indented-code-classes": "It changes the Markdown.",
    "number-offset shift-heading-level-by": "It changes the numbers of the sections.",
    "server runtime ojs-engine julia manuscript": "reportgen builds static pages from R and Python.",
    "keep-hidden keep-source ipynb-shell-interactivity output-divs": "It changes what chunks show.",
    "input-file input-files resource-path metadata variables": "It changes what is read.",
    "include-before include-after": "Write its text in the document.",
}
REFUSED = {key: reason for keys, reason in _REFUSED.items() for key in keys.split()}

# The values with which such a key asks for what we do anyway.
_EXTENSIONS = (
    "tex_math_(dollars|single_backslash)|emoji|smart|autolink_bare_uris|fancy_lists|implicit_figures"
)
_AS_HERE = {
    "template": "default",
    "runtime": "static",
    "ipynb-shell-interactivity": "all|last_expr",
    **dict.fromkeys(
        ["from", "reader", "md-extensions"],
        rf"(markdown)?(\+({_EXTENSIONS})|-(emoji|smart|autolink_bare_uris))*",
    ),
}

_HARMLESS = re.compile("|".join(map(translate, f"{_LOOKS} {_SLIDES} {_ABOUT} {_TOOLS}".split())))
OF_A_PROJECT = frozenset(_OF_A_PROJECT.split())


def hyphenated(key: str) -> str:
    return key.replace("_", "-").replace(".", "-")


def is_as_here(key: str, value: str) -> bool:
    """Whether a key that is usually refused has a value that asks for what we do anyway."""
    return key in _AS_HERE and bool(re.fullmatch(_AS_HERE[key], value))


def is_harmless(key: str) -> bool:
    return bool(_HARMLESS.match(hyphenated(key)))
