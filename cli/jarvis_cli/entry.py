"""The entry point. Hooks and `sync` go around typer, whose import takes longer than they do."""

import gc
import sys

_SYNC_HOOKS = ("pre-push", "reference-transaction", "post-commit", "catch-up")


def main() -> None:
    arguments = sys.argv[1:]
    # Imports make many objects and no garbage. Collecting among them is a tenth of a short command.
    gc.disable()
    if arguments[:1] == ["sync"]:
        from jarvis_cli.syncing import run
    elif arguments[:1] != ["hook"] or "--help" in arguments:
        from jarvis_cli.app import run
    elif len(arguments) > 1 and arguments[1] in _SYNC_HOOKS:
        from jarvis_cli.sync_hooks import run
    else:
        from jarvis_hooks.dispatch import run

        arguments = arguments[1:]
    gc.freeze()
    gc.enable()
    run(arguments)
