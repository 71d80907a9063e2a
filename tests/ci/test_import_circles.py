"""import-linter finds circles among siblings, but not one through a package's `__init__.py`."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_way_of_others():
    packages = ("jarvis_cli", "jarvis_sync", "jarvis_hooks", "jarvis_mcp", "jarvis_core")
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the circle
    assert order.index("jarvis_core.client") < order.index("jarvis_cli.syncing")
