"""Runs sqlfluff on the hand-written SQL of unreleased migrations.

Copied SQL is linted in migrations/current/.
"""

import subprocess
import sys

from ci.schema import draft
from jarvis_core.migrator import Migration, migrations


def passes(migration: Migration) -> bool:
    above, below = draft.hand_written(migration)
    if not (above + below).strip():
        return True
    # A comment stands in for each copied line, so that the line numbers are those of the file.
    copied = migration.text.count("\n") - (above + below).count("\n")
    text = above + "--\n" * copied + "--" + below if below else above
    name = f"migrations/{migration.name}"
    command = [sys.executable, "-m", "sqlfluff", "lint", "--stdin-filename", name, "-"]
    return subprocess.run(command, input=text.encode(), check=False).returncode == 0


if __name__ == "__main__":
    released = draft.last_released()
    results = [passes(each) for each in migrations() if each.number > released]
    sys.exit(not all(results))
