"""pyproject.toml declares every package that is imported."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SHIPPED = [
    ROOT / each for each in PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
]
OURS = {"ci", "tests", *(folder.name for folder in SHIPPED)}
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
RUNTIME = PYPROJECT["project"]["dependencies"]


def name_of(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def undeclared(paths, requirements):
    declared, providers = set(map(name_of, requirements)), packages_distributions()
    imported = {module for path in paths for module in imports_of(path)}
    return {
        module
        for module in imported - OURS - sys.stdlib_module_names
        if declared.isdisjoint(map(name_of, providers.get(module, ())))
    }


def test_the_product_imports_only_what_an_install_brings():
    files = [path for folder in SHIPPED for path in folder.rglob("*.py")]
    assert undeclared(files, RUNTIME + EXTRAS["semantic"]) == set()
    without_extra = [path for path in files if path.parent.name != "semantic"]
    assert undeclared(without_extra, RUNTIME) == set()


def test_the_tests_and_ci_import_only_what_is_declared():
    files = [path for folder in ("tests", "ci") for path in (ROOT / folder).rglob("*.py")]
    assert undeclared(files, RUNTIME + EXTRAS["semantic"] + EXTRAS["dev"]) == set()


def test_a_package_that_only_comes_along_with_another_is_found(tmp_path):
    source = tmp_path / "late.py"
    source.write_text("import yaml\ndef late():\n    from idna.core import encode\n")
    assert undeclared([source], RUNTIME) == {"idna"}
