"""Lists what the Jarvis of this interpreter offers: Python names, commands, flags and settings.

A released Jarvis runs this file too, so it uses only what every release has.
"""

import ast
import inspect
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("jarvis_core", "jarvis_sync", "jarvis_hooks", "jarvis_mcp", "jarvis_cli")
_SINCE_0_2 = ("jarvis_signin", "jarvis_agent_tools", "jarvis_pages", "jarvis_serve")


def listing():
    return "".join(f"{line}\n" for line in (*python_names(), *command_lines()))


def python_names():
    """Lines such as `jarvis_core.client:connect(*, revive=...)`. A module has a line of its own."""
    for package in (*PACKAGES, *filter(find_spec, _SINCE_0_2)):
        folder = Path(import_module(package).__file__).parent
        for path in sorted(folder.rglob("*.py")):
            if path.stem != "__main__":
                parts = path.relative_to(folder.parent).with_suffix("").parts
                module = import_module(".".join(parts).removesuffix(".__init__"))
                yield f"{module.__name__}:"
                yield from _defined(ast.parse(path.read_bytes()), module, f"{module.__name__}:")


def _defined(tree, owner, prefix):
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            if not node.name.startswith("_"):
                found = getattr(owner, node.name)
                yield f"{prefix}{node.name}{_parameters(found)}"
                if isinstance(node, ast.ClassDef):
                    yield from _defined(node, found, f"{prefix}{node.name}.")
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for name in _assigned(node):
                if not name.startswith("_") and hasattr(owner, name):
                    yield f"{prefix}{name}"


def _assigned(node):
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        yield from (each.id for each in getattr(target, "elts", [target]) if hasattr(each, "id"))


def _parameters(found):
    try:
        parameters = inspect.signature(found).parameters.values()
    except (TypeError, ValueError):  # a property, or a class with a built-in constructor
        return ""
    bare = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else ...
        )
        for each in parameters
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=...")


def command_lines():
    """A line for each command, flag, argument and setting. What a user must give ends in `!`."""
    from typer.main import get_command

    from jarvis_cli.app import app
    from jarvis_core import settings

    yield from _command(get_command(app), "jarvis")
    yield from (f"jarvis config {name}" for name in settings.SETTINGS)


def _command(command, words):
    yield words
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        if each in arguments:
            forms = [f"<{arguments.index(each) + 1}>"]
        else:
            value = "" if each.is_flag else "="
            forms = [flag + value for flag in (*each.opts, *each.secondary_opts)]
        yield from (f"{words} {form}{'!' * each.required}" for form in forms)
    for name, below in sorted(getattr(command, "commands", {}).items()):
        yield from _command(below, f"{words} {name}")


if __name__ == "__main__":
    print(listing(), end="")
