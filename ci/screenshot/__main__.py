"""Makes docs/graph.png: `python -m ci.screenshot`."""

from ci.browser import node_environment
from ci.screenshot.shop import DOCS, HERE, shrink, write_memories
from ci.stage import Stage, stage
from jarvis_cli.failure import reported

PICTURE = DOCS / "graph.png"
SELECTED = "Never write a session clean-up job"


def photograph(scene: Stage, browser: dict[str, str]) -> None:
    shop = scene.clone("shop", "Ada")
    write_memories(shop / "memory")
    scene.run(shop, "jarvis", "init")
    scene.commit(shop, "Write down our decisions")
    scene.run(shop, "git", "push", "origin", "main")
    page = scene.jarvis(shop, "graph", "view")["path"]

    scene.environment |= browser
    scene.run(shop, "node", HERE / "photograph.cjs", page, SELECTED, PICTURE)


with reported():
    browser = node_environment()
    with stage() as scene:
        photograph(scene, browser)
    shrink(PICTURE)
