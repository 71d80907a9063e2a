"""A throw-away spine with a home, a git remote and clones, for the demo and the checks."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ci import programs
from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.local import spine
from jarvis_core.local_state import LocalState


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "XDG_"))}
        self.environment = inherited | {
            "HOME": str(folder),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    @property
    def spine(self) -> LocalState:
        return LocalState.in_use()

    def run(self, place: Path, *command: str | Path, stdin: str = "", allow: int = 0) -> str:
        """A command's standard output. `allow` is another exit status that is no failure."""
        done = subprocess.run(
            command, cwd=place, env=self.environment, input=stdin, capture_output=True, text=True
        )
        if done.returncode not in (0, allow):
            words = " ".join(map(str, command))
            raise JarvisError(f"`{words}` exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def jarvis(self, place: Path, *arguments: str | Path, allow: int = 0) -> Any:
        return json.loads(self.run(place, "jarvis", *arguments, "--json", allow=allow))

    @contextmanager
    def serving(self, place: Path) -> Iterator[dict[str, Any]]:
        """Runs `jarvis serve`, and yields the addresses that it printed."""
        command = ["jarvis", "serve", "--port", "0", "--json"]
        with (
            (self.folder / "serve.log").open("w+") as log,
            subprocess.Popen(
                command, cwd=place, env=self.environment, stdout=subprocess.PIPE, stderr=log
            ) as server,
        ):
            try:
                printed = b"".join(takewhile(b"}\n".__ne__, server.stdout or ()))
                if not printed:
                    log.seek(0)
                    raise JarvisError(f"`jarvis serve` ended:\n{log.read()}")
                yield json.loads(printed + b"}")
            finally:
                server.terminate()

    def clone(self, name: str, person: str) -> Path:
        """This person's clone of a repository, which is made empty if it is new."""
        remote, clone = self.folder / f"{name}.git", self.folder / person.lower() / name
        if not remote.exists():
            self.run(self.folder, "git", "init", "--bare", "--initial-branch=main", remote)
        self.run(self.folder, "git", "-c", "init.defaultBranch=main", "clone", remote, clone)
        self.run(clone, "git", "config", "user.name", person)
        self.run(clone, "git", "config", "user.email", f"{person.lower()}@example.com")
        return clone

    def commit(self, clone: Path, message: str) -> None:
        self.run(clone, "git", "add", "--all")
        self.run(clone, "git", "commit", "--message", message)


@contextmanager
def stage(transport: str | None = None) -> Iterator[Stage]:
    """`transport` is a value of that setting, in place of the environment's."""
    overrides = {"cache": str(settings.cache()), "catch_up": "no"}
    if transport:
        overrides["transport"] = transport
    if postgrest := programs.postgrest():
        overrides["postgrest"] = str(postgrest)
    with TemporaryDirectory(prefix="jarvis-") as folder, spine.throwaway(**overrides):
        yield Stage(Path(folder).resolve())
