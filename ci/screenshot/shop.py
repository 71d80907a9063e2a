"""The memories of an imaginary shop, and what both pictures of it need."""

import tomllib
from pathlib import Path

from PIL import Image

HERE = Path(__file__).parent
DOCS = HERE.parent.parent / "docs"


def write_memories(folder: Path, listing: str = "memories.toml") -> None:
    folder.mkdir(exist_ok=True)
    for name, keys in tomllib.loads((HERE / listing).read_text()).items():
        body = keys.pop("body", "")
        frontmatter = "".join(f'{key}: "{value}"\n' for key, value in keys.items())
        (folder / f"{name}.md").write_text(f"---\n{frontmatter}---\n{body}")


def shrink(picture: Path) -> None:
    """A palette makes the file a third of the size. Quicker methods merge the pale greys."""
    with Image.open(picture) as taken:
        small = taken.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2)
    small.save(picture, optimize=True)
    print(f"{picture}: {picture.stat().st_size // 1024} KiB")
