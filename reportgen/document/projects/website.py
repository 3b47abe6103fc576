"""The pages of a Quarto website or default project: what it renders, in the order of its navigation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.document.files import Files, beside, path_in
from reportgen.document.layers import Layer
from reportgen.document.projects.head import DocumentHead
from reportgen.document.projects.pages import CoursePage
from reportgen.document.projects.quarto import QuartoProject
from reportgen.document.yaml_text import typed

_NOT_PAGES = ("readme", "claude", "agents")


def rendered(project: QuartoProject, files: Files) -> list[Path]:
    """The documents that `project: render:` names, or else all of them. Drafts are left out."""
    config, root = project.config, project.root
    output = root / str(config.at("project", "output-dir") or "_site")
    found = [path for path in files.documents_under(root) if output == root or output not in path.parents]
    patterns = [str(pattern) for pattern in config.items("project", "render")]
    if all(pattern.startswith("!") for pattern in patterns):
        found, patterns = [path for path in found if path.stem.lower() not in _NOT_PAGES], ["*", *patterns]
    named = [beside(config.path, name, root) for name in patterns if re.fullmatch(r"[^*!?]+\.\w*md", name)]
    paths = matching(patterns, list(dict.fromkeys([*found, *named])), root)
    return [path for path in paths if draft_mode(project, path, files) != "gone"]


def matching(patterns: Sequence[str], paths: Sequence[Path], folder: Path) -> list[Path]:
    """The paths that Quarto's globs select from `folder`, in the order of the globs. `!` leaves some out."""

    def selected(glob: str) -> list[Path]:
        # A glob with a star is looked for at any depth, unless it starts with a slash.
        anywhere = "(?:.*/)?" if "*" in glob and not glob.startswith(("/", "./", "../")) else ""
        steps = [step for step in glob.split("/") if step not in ("", ".")]
        start = path_in(folder, "../" * steps.count(".."))
        wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
        pieces = re.findall(r"\*\*/?|.", "/".join(step for step in steps if step != ".."))
        pattern = anywhere + "".join(wild.get(piece) or re.escape(piece) for piece in pieces)
        within = (path for path in paths if path.is_relative_to(start))
        whole = re.compile(f"{pattern}(?:/.*)?" if pieces else ".*")
        return [path for path in within if whole.fullmatch(path.relative_to(start).as_posix())]

    left_out = {path for glob in patterns if glob.startswith("!") for path in selected(glob[1:])}
    chosen = (path for glob in patterns if not glob.startswith("!") for path in selected(glob))
    return [path for path in dict.fromkeys(chosen) if path not in left_out]


def metadata_of(project: QuartoProject, path: Path, files: Files) -> Layer:
    first, *others = project.defaults(path, files)
    return first.beneath(*others, DocumentHead.read(path, files).front_matter)


def draft_mode(project: QuartoProject, path: Path, files: Files) -> str:
    """Return "visible" for a page that is not a draft.

    For a draft, return `draft-mode`, by default "gone".
    """
    site = project.config.part("book" if project.is_book else "website")
    is_draft = typed(metadata_of(project, path, files).at("draft")) is True
    if is_draft or matching([str(name) for name in site.items("drafts")], [path], project.root):
        return str(site.at("draft-mode") or "gone")
    return "visible"


def in_site_order(project: QuartoProject, paths: Sequence[Path], files: Files) -> list[Path]:
    """Sort pages by folder and then by their `order` key, with each folder's index first."""

    def rank(path: Path) -> tuple[Any, ...]:
        order = typed(metadata_of(project, path, files).at("order"))
        return (
            path.parent,
            path.stem != "index",
            order if isinstance(order, int | float) else float("inf"),
            path,
        )

    return sorted(paths, key=rank)


def pages(project: QuartoProject, files: Files) -> list[CoursePage]:
    """List a site's pages. As in Quarto, those that its navigation does not name are built but not listed."""
    paths, site = rendered(project, files), project.config.part("website")
    linked = [path for path in paths if draft_mode(project, path, files) == "visible"]
    blank = CoursePage(project.config.path, project.config.places.of("project", "render"), numbered=False)

    def by_folder(found: Sequence[Path], part: str) -> Iterator[CoursePage]:
        for path in in_site_order(project, found, files):
            folder = path.parent.relative_to(project.root).as_posix().strip(".")
            yield replace(blank, path=path, part=part or folder[:1].upper() + folder[1:])

    def named(item: Any, part: str) -> Iterator[CoursePage]:
        if isinstance(item, list):
            for each in item:
                yield from named(each, part)
        elif isinstance(item, dict):
            inner = [item[key] for key in ("left", "right", "menu", "contents") if item.get(key)]
            text = str(item.get("section") or item.get("text") or item.get("title") or "")
            own = item.get("href") or item.get("file") or item.get("section")
            for page in named(own, text if inner and text != own else part):
                yield replace(page, text="" if inner else text)
            if inner and (opening := next(named(item.get("section"), part), None)):
                text = DocumentHead.read(opening.path, files).title
            yield from named(inner, text or part)
            yield from named("auto" if typed(item.get("auto")) is True else item.get("auto"), part)
        elif isinstance(item, str):
            target = (
                beside(project.config.path, item.split("#")[0], project.root).with_suffix("")
                if item.strip("./#")
                else None
            )
            if same := [path for path in linked if path.with_suffix("") == target]:
                yield replace(blank, path=same[0], part=part)
            elif item.strip("./#"):
                yield from by_folder(matching(["*" if item == "auto" else item], linked, project.root), part)

    bars = site.at("navbar"), site.at("sidebar")
    navigation = list(named([bar for bar in bars if isinstance(bar, dict | list)], ""))
    in_sidebar = {page.path: page for page in navigation or by_folder(linked, "")}
    # A page that both bars name stands where the later one puts it.
    listed = [page for page in navigation if in_sidebar[page.path] is page] or list(in_sidebar.values())
    others = (path for path in paths if path not in in_sidebar)
    return listed + [replace(blank, path=path, in_sidebar=False, searched=path in linked) for path in others]
