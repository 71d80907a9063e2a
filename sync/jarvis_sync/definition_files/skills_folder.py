"""Writes the spine's skills to `jarvis-*` folders, and touches nothing that a person wrote.

Each folder carries a seal, a digest of what was written. Only a folder that still fits its seal is
replaced or removed.
"""

from __future__ import annotations

import contextlib
import hashlib
import re
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jarvis_core import limits, places
from jarvis_core.files import locked
from jarvis_core.project import Checkout
from jarvis_sync.definition_files import skills, starter_skills

if TYPE_CHECKING:
    from jarvis_core.rows.packs import Skill

FOLDER = ".claude/skills"
_PREFIX = "jarvis-"
_SEAL = ".gitignore"  # which also keeps the folder out of commits


class File(NamedTuple):
    data: bytes
    executable: bool


def write(checkout: Checkout, active: list[Skill], place: str = FOLDER) -> list[str]:
    """Writes the active skills and removes the others. Returns a warning for each that it skips."""
    base = checkout.root / place
    if not (active or any(base.glob(f"{_PREFIX}*"))):
        return []
    if not base.resolve().is_relative_to(checkout.root):
        return [f"{place} leads out of the repository, so no skill is written."] if active else []
    # A folder of the project's own may take a starter's name, and that needs no warning.
    starters = {_PREFIX + s["name"] for s in active if s.get("origin") == starter_skills.ORIGIN}
    left_alone, wanted = [], {}
    for skill in active:
        if skills.is_name(skill["name"]) and all(map(skills.is_part, skill["files"])):
            wanted[_PREFIX + skill["name"]] = _files(skill)
        else:
            left_alone.append(f"skill {skill['name']!r} is not written: its paths are not plain.")
    with locked(checkout.kept("skills.lock")):
        for name in sorted({*wanted, *(path.name for path in base.glob(f"{_PREFIX}*"))}):
            folder, files = base / name, wanted.get(name)
            present = _as_sealed(folder)
            if present is None and ((files and name not in starters) or _was_sealed(folder)):
                left_alone.append(
                    f"{place}/{name} was written or changed by hand, and stays as it is. "
                    "Move it away to let Jarvis have that name."
                )
            elif present is not None and present != files:
                _replace(folder, files)
        if not wanted:
            with contextlib.suppress(OSError):  # they stay unless they are empty
                base.rmdir()
                base.parent.rmdir()
    return left_alone


def _files(skill: Skill) -> dict[str, File]:
    files = {}
    for file, content in skill["files"].items():
        text = content["text"]
        if file == skills.MAIN_FILE:
            # An agent expects the folder's name here, and Gemini skips a skill that has none.
            head, fence, body = text.partition("\n---")
            name = f"name: {_PREFIX}{skill['name']}"
            head, had_one = re.subn(r"(?m)^name *:.*", name, head)
            text = head + f"\n{name}" * bool(fence and not had_one) + fence + body
        files[file] = File(text.encode(), bool(content.get("executable")))
    return files


def _as_sealed(folder: Path) -> dict[str, File] | None:
    """The files of a folder that still fits its seal.

    Returns no files if the folder does not exist, and None if a person wrote or changed it.
    """
    if not (folder.exists() or folder.is_symlink()):
        return {}
    if not _was_sealed(folder):
        return None
    files = {}
    for path in folder.rglob("*"):
        file = path.relative_to(folder).as_posix()
        if path.is_symlink():
            return None
        is_litter = "__pycache__" in file.split("/") or path.name == ".DS_Store"
        if path.is_file() and file != _SEAL and not is_litter:
            if path.stat().st_size > limits.LOOKED_AT.size:
                return None
            files[file] = File(path.read_bytes(), bool(path.stat().st_mode & 0o100))
    return files if (folder / _SEAL).read_bytes() == _seal(folder.name, files) else None


def _was_sealed(folder: Path) -> bool:
    seal = folder / _SEAL
    return not folder.is_symlink() and seal.is_file() and b"by Jarvis" in places.read(str(seal))


def _seal(name: str, files: dict[str, File]) -> bytes:
    contents = sorted((file, content.data) for file, content in files.items())
    digest = hashlib.sha256(ascii((name, contents)).encode()).hexdigest()
    return (
        f"# Written by Jarvis, which stops updating it once it is edited.\n# {digest}\n*\n".encode()
    )


def _replace(folder: Path, files: dict[str, File] | None) -> None:
    """Builds the folder under another name first. Half a skill would look edited by hand."""
    staged = folder.with_name(f".{folder.name}.new")
    shutil.rmtree(staged, ignore_errors=True)
    if files:
        staged.mkdir(parents=True)
        (staged / _SEAL).write_bytes(_seal(folder.name, files))
        for file, content in files.items():
            (staged / file).parent.mkdir(parents=True, exist_ok=True)
            (staged / file).write_bytes(content.data)
            (staged / file).chmod(0o755 if content.executable else 0o644)
    if folder.exists():
        shutil.rmtree(folder)
    if files:
        staged.rename(folder)
