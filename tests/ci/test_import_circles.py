"""import-linter finds circles among siblings, but not one through a package's `__init__.py`."""

import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp


def test_no_module_imports_itself_by_way_of_others():
    settings = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    packages = settings["tool"]["importlinter"]["root_packages"]
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the circle
    assert order.index("jarvis_core.client") < order.index("jarvis_cli.publishing.syncing")
