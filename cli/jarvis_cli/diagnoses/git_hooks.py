"""Whether git's hooks reach Jarvis."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator

from jarvis_cli.diagnoses import Diagnosis
from jarvis_sync.git import hooks as git_hooks
from jarvis_sync.git.repository import Repository


def diagnose(repo: Repository) -> Iterator[Diagnosis]:
    folder = repo.root / repo.git("rev-parse", "--git-path", "hooks").rstrip("\n")
    missing = git_hooks.missing(repo)
    # `init` leaves a file's mode alone, as it may be how someone switched a hook off.
    idle = [
        path
        for path in (folder / name for name in missing)
        if path.is_file() and b"# >>> jarvis" in path.read_bytes() and not os.access(path, os.X_OK)
    ]
    if idle:
        detail = f"Not executable: {', '.join(path.name for path in idle)}."
        command = shlex.join(["chmod", "+x", *map(os.path.relpath, idle)])
        yield Diagnosis("git hooks", "error", detail, f"Run `{command}`.")
    if gone := [name for name in missing if folder / name not in idle]:
        detail = f"Missing or overwritten: {', '.join(gone)}."
        yield Diagnosis("git hooks", "error", detail, "Run `jarvis init`.")
    if missing:
        return
    script = (repo.checkout.state_dir / "hook").read_text()
    python = "".join(shlex.split("".join(re.findall(r"(?m)^python=(.*)", script))))
    if shutil.which(python):
        yield Diagnosis("git hooks", "ok", f"{' and '.join(git_hooks.NAMES)} are in place.")
    else:
        detail = f"They run {python or 'a Python'}, which is gone."
        yield Diagnosis("git hooks", "error", detail, "Run `jarvis init`.")
