import tomllib
from pathlib import Path

from PIL import Image

from ci.browser import node_environment
from ci.stage import Stage, stage
from jarvis_cli.failure import reported

HERE = Path(__file__).parent
PICTURE = HERE.parent.parent / "docs" / "graph.png"
SELECTED = "Never write a session clean-up job"


def write_memories(folder: Path) -> None:
    folder.mkdir()
    for name, keys in tomllib.loads((HERE / "memories.toml").read_text()).items():
        body = keys.pop("body", "")
        frontmatter = "".join(f'{key}: "{value}"\n' for key, value in keys.items())
        (folder / f"{name}.md").write_text(f"---\n{frontmatter}---\n{body}")


def photograph(scene: Stage, browser: dict[str, str]) -> None:
    shop = scene.clone("shop", "Ada")
    write_memories(shop / "memory")
    scene.run(shop, "jarvis", "init")
    scene.commit(shop, "Write down our decisions")
    scene.run(shop, "git", "push", "origin", "main")
    page = scene.jarvis(shop, "graph", "view")["path"]

    scene.environment |= browser
    scene.run(shop, "node", HERE / "photograph.cjs", page, SELECTED, PICTURE)
    # A palette makes the file a third of the size. Quicker methods merge the pale greys.
    with Image.open(PICTURE) as taken:
        small = taken.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2)
    small.save(PICTURE, optimize=True)


with reported():
    browser = node_environment()
    with stage() as scene:
        photograph(scene, browser)
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1024} KiB")
