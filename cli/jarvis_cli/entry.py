"""The entry point. Hooks, `sync` and `search` go around typer, which is slow to import."""

import atexit
import gc
import sys

_SYNC_HOOKS = ("pre-push", "reference-transaction", "post-commit", "catch-up")


def main() -> None:
    arguments = sys.argv[1:]
    # Imports make many objects and no garbage. Collecting among them is a tenth of a short command,
    # so the collector runs seldom, and its last run at exit leaves them alone.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if arguments[:1] == ["sync"]:
        from jarvis_cli.everyday.sync import run
    elif arguments[:1] == ["search"]:
        from jarvis_cli.everyday.search import run
    elif arguments[:1] != ["hook"] or "--help" in arguments or "-h" in arguments:
        from jarvis_cli.command_line import run
    elif len(arguments) > 1 and arguments[1] in _SYNC_HOOKS:
        from jarvis_cli.publishing.sync_hooks import run
    else:
        from jarvis_hooks.dispatch import run

        arguments = arguments[1:]
    run(arguments)
