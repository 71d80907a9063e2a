"""Adds the files that a program changes."""

import os

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.programs.writers_table import MODULES, USUAL_OUTPUTS, WRITERS, Writer


def add_changes(call: Call) -> None:
    for size in (2, 1):
        name, words = " ".join(call.words[:size]), call.words[size:]
        if name in WRITERS:
            return _add_named(call, WRITERS[name], words)
        if name in MODULES:
            from importlib import import_module

            import_module(f"{__package__}.{MODULES[name]}").PROGRAMS[name](call, words)
            return None
    outputs = Arguments(call.arguments, USUAL_OUTPUTS).values(USUAL_OUTPUTS)
    # The same options also choose a format, as in `--output json`.
    return call.change(n for n in outputs if "/" in n or "." in n or os.path.exists(call.path(n)))


def _add_named(call: Call, writer: Writer, words: list[str]) -> None:
    arguments = Arguments(words, writer.valued)
    if arguments.has(f"{writer.unless} --help"):
        return
    call.change(arguments.values(writer.outputs))
    if writer.when and not arguments.has(writer.when):
        return
    names = [name for name in arguments.operands if name]  # macOS wants `sed -i ''`
    if writer.script and not arguments.has(writer.script):
        names = names[1:]
    call.change(names[writer.operands], removed=writer.removes)
    if call.program == "tee":
        for name in names:
            call.disk.remember(name, call.folder, call.given)
