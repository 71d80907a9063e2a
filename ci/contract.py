"""`make contract`: migrates an empty database and writes its snapshot and the references."""

import json

from ci import reference
from jarvis_cli.failure import reported
from jarvis_core import contract, packaged
from jarvis_core.local import spine

if __name__ == "__main__":
    with reported(), spine.throwaway(transport="direct") as state:
        snapshot = contract.take(state.database_url("reader"))
        path = packaged.folder("contract") / "schema.json"
        path.write_text(json.dumps(snapshot, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
        (reference.DOCS / "sql.md").write_text(reference.sql(state.database_url("reader")), "utf-8")
        (reference.DOCS / "commands.md").write_text(reference.commands(), "utf-8")
        print(f"Wrote contract/{path.name}, docs/sql.md and docs/commands.md.")
