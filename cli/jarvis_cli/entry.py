"""The entry point. Hooks are handed over before typer's import, which takes longer than they do."""

import sys

_SYNC_HOOKS = ("pre-push", "reference-transaction", "post-commit", "catch-up")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] != ["hook"] or "--help" in arguments:
        from jarvis_cli.app import run
    elif len(arguments) > 1 and arguments[1] in _SYNC_HOOKS:
        from jarvis_cli.sync_hooks import run
    else:
        from jarvis_hooks.dispatch import run

        arguments = arguments[1:]
    run(arguments)
