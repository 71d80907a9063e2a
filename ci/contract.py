"""`make contract`: migrates an empty database and writes its snapshot into contract/."""

import json

from jarvis_cli.failure import reported
from jarvis_core import contract, packaged
from jarvis_core.local import spine

if __name__ == "__main__":
    with reported(), spine.throwaway(transport="direct") as state:
        snapshot = contract.take(state.database_url("reader"))
        path = packaged.folder("contract") / "schema.json"
        path.write_text(json.dumps(snapshot, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
        print(f"Wrote {len(snapshot['objects'])} objects to contract/{path.name}.")
