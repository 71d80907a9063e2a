"""Adds Jarvis to a repository's git hooks, and takes it out, around whatever else is there.

Each hook gets one marked block, which is the same on every machine because a hook file may be
committed. The block runs a script inside .git that holds what is particular to this clone.
"""

import os
import shlex
from collections.abc import Callable, Container
from itertools import chain
from pathlib import Path

from jarvis_core import limits
from jarvis_core.errors import JarvisError
from jarvis_core.files import write_if_changed
from jarvis_sync.git import hook_text, tracking
from jarvis_sync.git.hook_text import BLOCKS, HANDOVER, SHEBANG, block_in
from jarvis_sync.git.hook_text import STOP_THE_PUSH as STOP_THE_PUSH
from jarvis_sync.git.repository import Repository

NAMES = ("pre-push", "reference-transaction")

_MOVED = ".before-jarvis"


def install(
    repo: Repository, *, log_commits: bool = False, without: Container[Path] = ()
) -> list[Path]:
    """Returns the files that changed. Those in `without` are left as they are."""
    folder = _folder(repo)
    if folder.exists() and not folder.is_dir():
        raise JarvisError(
            f"core.hooksPath is {folder}, so git runs no hooks here.",
            "Run `git config --unset core.hooksPath`, then `jarvis init`.",
        )
    if _is_shared(repo, folder):
        _write_users(folder, _users(folder) | {str(repo.checkout.git_dir)})
    if log_commits:  # the block may be committed, so this clone's choice is kept apart
        write_if_changed(repo.checkout.kept("hook-logs-commits"), "")
    if is_installed(repo):
        write_if_changed(_script(repo), hook_text.script(hook_text.pattern_in(script(repo))))
    wanted = files(repo, log_commits=log_commits).items()
    changed = [_add(path, name) for name, path in wanted if path not in without]
    return [*chain.from_iterable(changed), *tracking.add(repo)]


def files(repo: Repository, *, log_commits: bool = False) -> dict[str, Path]:
    """The file that `install` puts each hook's block in."""
    folder, wanted = _folder(repo), {*(BLOCKS if log_commits else NAMES), *installed(repo)}
    return {name: _place(folder, name) for name in BLOCKS if name in wanted}


def uninstall(repo: Repository, keep: Callable[[Path], bool] = lambda _: False) -> list[Path]:
    folder = _folder(repo)
    _script(repo).unlink(missing_ok=True)
    config = tracking.remove(repo)
    if _is_shared(repo, folder) and folder.is_dir():
        others = _users(folder) - {str(repo.checkout.git_dir)}
        _write_users(folder, others)
        if others:
            return config
    # A hook manager may have moved the hooks, or our file, since `init`.
    folders = {folder, repo.checkout.git_dir / "hooks", *([folder.parent] * _is_husky(folder))}
    places = [
        (each / f"{name}{end}", name)
        for each in sorted(folders)
        for name in BLOCKS
        for end in ("", ".legacy")
    ]
    present = (place for place in places if place[0].exists() and not keep(place[0]))
    return [path for path, name in present if _remove(path, name)] + config


def missing(repo: Repository) -> list[str]:
    """The hooks that would not reach Jarvis."""
    folder = _folder(repo)
    if not _script(repo).exists():
        return list(NAMES)
    present = installed(repo)
    return [name for name in NAMES if not (name in present and _runs(folder / name))]


def outdated(repo: Repository) -> list[str]:
    """The hooks that `install` would upgrade."""
    if not hook_text.is_current(script(repo)):
        return list(installed(repo))
    return [name for name, path in installed(repo).items() if _read(path) != _upgraded(path, name)]


def misnamed(repo: Repository) -> list[Path]:
    """The user's own hooks that release 0.1.0 moved, and that still run under the new name."""
    return [
        moved
        for name, path in installed(repo).items()
        if hook_text.OLD_HANDOVER in _read(path) and (moved := _moved(path, name)) and _runs(moved)
    ]


def lost(repo: Repository) -> list[Path]:
    """The user's own hooks that were moved, and are no longer there."""
    moved = (_moved(path, name) for name, path in installed(repo).items())
    return [path for path in moved if path and not os.path.lexists(path)]


def write_script(repo: Repository, watched: str | None) -> None:
    """`watched` is the ref whose moves are published; it may end in `*`."""
    pattern = shlex.quote((watched or "").removesuffix("*")) + "*" * (watched or "").endswith("*")
    write_if_changed(_script(repo), hook_text.script(pattern))


def script(repo: Repository) -> str:
    return os.fsdecode(_read(_script(repo)))


def is_installed(repo: Repository) -> bool:
    return _script(repo).exists()


def _script(repo: Repository) -> Path:
    return repo.checkout.kept("hook")


def _folder(repo: Repository) -> Path:
    return (repo.root / repo.git("rev-parse", "--git-path", "hooks").rstrip("\n")).resolve()


def _is_husky(folder: Path) -> bool:
    return folder.name == "_" and (folder / "h").exists()


def _place(folder: Path, name: str) -> Path:
    """The file to put the block in.

    With a hook manager, it is one that the manager runs and does not overwrite.
    """
    if _is_husky(folder) and name != "reference-transaction":
        return folder.parent / name
    if b"File generated by pre-commit" in _read(folder / name):
        return folder / f"{name}.legacy"
    return folder / name


def installed(repo: Repository) -> dict[str, Path]:
    """The file of each hook that has its block."""
    folder = _folder(repo)
    places = {name: _place(folder, name) for name in BLOCKS}
    return {name: path for name, path in places.items() if block_in(_read(path), name)}


def _moved(path: Path, name: str) -> Path | None:
    """Where the user's own hook was moved to when this file replaced it."""
    handover = HANDOVER.search(_read(path))
    if handover is None:
        return None
    path = path.resolve()
    if handover["moved"]:
        return path.with_name(handover["moved"].decode())
    beside = path.with_name(path.name + _MOVED)
    # pre-commit may have renamed our file since.
    return beside if os.path.lexists(beside) else path.with_name(name + _MOVED)


def _upgraded(path: Path, name: str) -> bytes:
    content = _read(path)
    if block := block_in(content, name):
        content = content.replace(block, BLOCKS[name])
    if moved := _moved(path, name):
        content = HANDOVER.sub(lambda _: hook_text.handover(moved.name), content)
    return content


def _add(path: Path, name: str) -> list[Path]:
    content = _read(path)
    is_shell = _is_husky(path.parent / "_") or hook_text.takes_a_block(content)
    if block_in(content, name):
        if is_shell or _moved(path, name):
            return [path] * write_if_changed(path, _upgraded(path, name))
        _remove(path, name)  # release 0.1.0 took this file for a shell script
    if not os.path.lexists(path):
        return [path] * write_if_changed(path, SHEBANG + BLOCKS[name], 0o755)
    if _is_husky(path.parent / "_") or (is_shell and _runs(path) and not path.is_symlink()):
        # The block goes first, since the script may end in `exec` or `exit`, or use up its input.
        start = content.find(b"\n") + 1 if content.startswith(b"#!") else 0
        return [path] * write_if_changed(path, content[:start] + BLOCKS[name] + content[start:])
    moved = path.with_name(path.name + _MOVED)
    if os.path.lexists(moved):
        raise JarvisError(
            f"{path} was replaced, and {moved.name} still holds the hook from before.",
            "Delete the one you no longer want, then run `jarvis init`.",
        )
    path.rename(moved)
    write_if_changed(path, SHEBANG + BLOCKS[name] + hook_text.handover(moved.name), 0o755)
    return [path, moved]


def _remove(path: Path, name: str) -> bool:
    block = block_in(_read(path), name)
    if block is None:
        return False
    rest, moved, path = _read(path).replace(block, b""), _moved(path, name), path.resolve()
    if HANDOVER.sub(b"", rest) != SHEBANG:
        write_if_changed(path, rest)
    elif moved and os.path.lexists(moved):
        moved.replace(path)
    else:
        path.unlink()
    return True


def _read(path: Path) -> bytes:
    return limits.GIT_HOOK.read_file(path) if path.is_file() else b""


def _runs(path: Path) -> bool:
    return path.is_file() and bool(path.stat().st_mode & 0o100)


def _is_shared(repo: Repository, folder: Path) -> bool:
    """Whether the hooks lie outside this repository, as with a global core.hooksPath.

    The last repository to uninstall then removes the block.
    """
    return not (folder.is_relative_to(repo.root) or folder.is_relative_to(repo.checkout.git_dir))


def _users(folder: Path) -> set[str]:
    return set(_read(folder / "jarvis-users").decode().splitlines())


def _write_users(folder: Path, users: set[str]) -> None:
    if users:
        write_if_changed(folder / "jarvis-users", "".join(f"{user}\n" for user in sorted(users)))
    else:
        (folder / "jarvis-users").unlink(missing_ok=True)
