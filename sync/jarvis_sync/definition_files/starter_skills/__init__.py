"""The skills that come with Jarvis. Any other skill of the same name takes the place of one.

Codex may list a skill without its description, so each name says what the skill is for.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from jarvis_sync.definition_files.skills import MAIN_FILE

if TYPE_CHECKING:
    from jarvis_core.client import Client
    from jarvis_core.rows.packs import Skill

ORIGIN = "starter"


def texts() -> dict[str, str]:
    paths = sorted(Path(__file__).parent.glob("*.md"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def descriptions() -> dict[str, str]:
    """Read without the YAML parser, which a sync that changes nothing must not import."""
    lines = {name: text.partition("\ndescription: ")[2] for name, text in texts().items()}
    return {name: rest.partition("\n")[0] for name, rest in lines.items()}


def with_the_projects(
    client: Client, project: str, module: str | None, *, with_files: bool = False
) -> list[Skill]:
    """All of a project's skills, as `api.skills` lists them."""
    found = client.call(
        "skills", project=project, module=module, with_files=with_files, starters=descriptions()
    )
    own = texts()
    for skill in found:
        if skill["origin"] == ORIGIN and "files" in skill:  # the spine has only its description
            skill["files"] = {MAIN_FILE: {"file": MAIN_FILE, "text": own[skill["name"]]}}
    return found
