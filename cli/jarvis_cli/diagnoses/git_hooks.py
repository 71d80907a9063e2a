"""Whether git's hooks reach Jarvis, and the user's own hooks still run."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from jarvis_cli.diagnoses import Diagnosis
from jarvis_core import limits, this_clone
from jarvis_hooks.installing import git_exclude
from jarvis_sync.git import hook_text, hooks, tracking
from jarvis_sync.git.repository import Repository

_CHECK = "git hooks"
_INIT = "Run `jarvis init`."


def diagnose(repo: Repository) -> Iterator[Diagnosis]:
    found = [*_own_hooks(repo)]
    found += [*_missing(repo)] or [*_installation(repo)]
    if untracked := tracking.untracked(repo):
        detail = f"This bare clone does not track {untracked[0]}, so its pushes publish nothing."
        found.append(Diagnosis(_CHECK, "error", detail, _INIT))
    if not found and (outdated := hooks.outdated(repo)):
        detail = f"Written by another version of Jarvis: {', '.join(outdated)}."
        found.append(Diagnosis(_CHECK, "warning", detail, _INIT))
    yield from found or [Diagnosis(_CHECK, "ok", f"{' and '.join(hooks.NAMES)} are in place.")]


def _own_hooks(repo: Repository) -> Iterator[Diagnosis]:
    for path in hooks.misnamed(repo):
        detail = f"Your own hook runs as {path.name}. If it goes by its name, it does nothing."
        yield Diagnosis(_CHECK, "error", detail, _INIT)
    for path in hooks.lost(repo):
        detail = f"Your own hook was moved to {os.path.relpath(path)}, which is missing."
        remedy = "Put it back. To do without it, run `jarvis uninstall && jarvis init`."
        yield Diagnosis(_CHECK, "error", detail, remedy)


def _missing(repo: Repository) -> Iterator[Diagnosis]:
    folder = repo.root / repo.git("rev-parse", "--git-path", "hooks").rstrip("\n")
    missing = hooks.missing(repo)
    if missing and this_clone.is_private(repo.checkout) and hooks.is_installed(repo):
        files = hooks.files(repo)
        shown = git_exclude.shown(repo, filter(Path.exists, files.values()))
        if spared := [name for name in missing if files[name] in shown]:
            detail = f"Left as the team has them, since this clone is private: {', '.join(spared)}."
            yield Diagnosis(_CHECK, "note", detail)
        missing = [name for name in missing if name not in spared]
    # `init` does not make a hook executable, since someone may have switched it off on purpose.
    idle = [
        path
        for path in (folder / name for name in missing)
        if path.is_file()
        and b"# >>> jarvis" in limits.GIT_HOOK.read_file(path)
        and not os.access(path, os.X_OK)
    ]
    if idle:
        detail = f"Not executable: {', '.join(path.name for path in idle)}."
        command = shlex.join(["chmod", "+x", *map(os.path.relpath, idle)])
        yield Diagnosis(_CHECK, "error", detail, f"Run `{command}`.")
    if gone := [name for name in missing if folder / name not in idle]:
        yield Diagnosis(_CHECK, "error", f"Missing or overwritten: {', '.join(gone)}.", _INIT)


def _installation(repo: Repository) -> Iterator[Diagnosis]:
    python = hook_text.python_in(hooks.script(repo))
    if not shutil.which(python):
        yield Diagnosis(_CHECK, "error", f"They run {python or 'a Python'}, which is gone.", _INIT)
    elif subprocess.run([python, "-P", "-c", "import jarvis_cli"], capture_output=True).returncode:
        yield Diagnosis(_CHECK, "error", f"They run {python}, which no longer has Jarvis.", _INIT)
