"""Makes docs/overview.png: `python -m ci.screenshot.overview`."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ci.browser import node_environment
from ci.screenshot.shop import DOCS, HERE, shrink, write_memories
from ci.stage import Stage, stage
from jarvis_cli.failure import reported
from jarvis_core.direct import DirectClient

PICTURE = DOCS / "overview.png"
REVERSAL = ("sessions-live-in-postgres", "failover-logged-everyone-out")


def tell_the_story(scene: Stage) -> Path:
    """The shop writes its rules down, and weeks later reverses the decision that some rest on."""
    shop = scene.clone("shop", "Ada")
    scene.run(shop, "jarvis", "init")

    def commit(days_ago: int, *paths: str) -> None:
        moment = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat(timespec="seconds")
        scene.environment |= {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        scene.run(shop, "git", "add", "--", *paths)
        scene.run(shop, "git", "commit", "--message", "Write down our decisions")

    write_memories(shop / "memory")
    write_memories(shop / "memory", "rules.toml")
    commit(30, ".", *(f":!memory/{name}.md" for name in REVERSAL))
    commit(2, ".")
    scene.run(shop, "git", "push", "origin", "main")
    scene.run(shop, "git", "switch", "--create", "session-table")
    event = {"cwd": str(shop), "session_id": "one", "hook_event_name": "SessionStart"}
    scene.run(shop, "jarvis", "hook", "session-start", stdin=json.dumps(event))
    spine = DirectClient(scene.spine.database_url("writer"), 60)
    spine.call("set_task", project="shop", session="one", task="Moving sessions to Postgres")
    return shop


if __name__ == "__main__":
    with reported():
        browser = node_environment()
        with stage("direct") as scene, scene.serving(tell_the_story(scene)) as about:
            scene.environment |= browser
            scene.run(HERE, "node", "overview.cjs", about["sign_in"], PICTURE)
        shrink(PICTURE)
