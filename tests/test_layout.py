"""The package stays easy to find one's way in."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for the type checker, count too."""
    graph = grimp.build_graph("reportgen", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_no_folder_has_more_than_sixteen_modules(root):
    for package in (root / "reportgen").rglob("__init__.py"):
        assert len(list(package.parent.glob("[!_]*.py"))) <= 16, package.parent


def test_no_two_classes_have_the_same_name(root):
    homes = defaultdict(list)
    for path in (root / "reportgen").rglob("*.py"):
        for name in re.findall(r"^ *class (\w+)[(:]", path.read_text("utf-8"), re.MULTILINE):
            homes[name].append(path.relative_to(root).as_posix())
    assert "Document" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
