"""Runs many commands in one process, since starting Jarvis takes ten times as long as most do."""

import contextlib
import io
import json
import shlex
import sys


def run_all(repo, commands, env=None):
    """The exit status and the JSON answer of each, from the Jarvis that is first on PATH."""
    done = repo.run("python", "-P", __file__, stdin=json.dumps(commands), env=env)
    results = json.loads(done.stdout)
    assert [command for command in commands if not results[command]["answer"]] == [], done.stderr
    return results


def main():
    from typer.main import get_command

    from jarvis_cli.app import app
    from jarvis_cli.failure import reported

    jarvis, results = get_command(app), {}
    for command in json.load(sys.stdin):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                with reported():
                    jarvis([*shlex.split(command), "--json"], prog_name="jarvis")
            except SystemExit as stop:
                status = stop.code
        results[command] = {"status": status, "answer": json.loads(printed.getvalue() or "null")}
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
