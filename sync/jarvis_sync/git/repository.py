"""Runs git in one checkout. A git error is always an error, never an empty answer."""

import os
import re
import subprocess
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import dropwhile, islice
from pathlib import Path
from typing import IO

from jarvis_core.errors import JarvisError, UsageError
from jarvis_core.project import PROJECT_FILE, Checkout, ProjectFile
from jarvis_sync.reading.decoding import MAX_FILE_BYTES
from jarvis_sync.reading.memory_file import is_memory

# A hook inherits these, and they would outrank the folder that git is run in.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_BLOBS_AHEAD = 100  # their ids fit in a pipe, so asking for them never blocks


class GitError(JarvisError):
    pass


class Repository:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.root = checkout.root
        self.project_in_force: str | None = None  # outranks the name in the working tree
        self.environment = {
            name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES
        } | {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0"}

    @classmethod
    def here(cls) -> "Repository":
        checkout = Checkout.around(Path.cwd())
        if checkout is None:
            raise UsageError(
                f"{Path.cwd()} is not in a git repository.",
                "Go to one, or sync a plain folder with `jarvis sync --dir PATH --project NAME`.",
            )
        return cls(checkout)

    def project_file(self) -> ProjectFile:
        found = self.project_file_if_any(or_last_good=True)
        if found is None:
            raise UsageError(f"{self.root} has no {PROJECT_FILE}.", "Run `jarvis init` there.")
        return found._replace(project=self.project_in_force or found.project)

    def project_file_if_any(self, *, or_last_good: bool = False) -> ProjectFile | None:
        """As `Checkout.project_file`, but also where a sparse checkout leaves it off the disk."""
        if not (self.root / PROJECT_FILE).exists():
            entry = self.git("ls-files", "-t", "--stage", "--", PROJECT_FILE).split()
            if entry[:1] == ["S"]:
                try:
                    return self._parse(entry[2], f"{PROJECT_FILE} in git's index")
                except JarvisError:
                    if not (or_last_good and self.checkout.kept(PROJECT_FILE).exists()):
                        raise
        return self.checkout.project_file(or_last_good=or_last_good)

    def git(self, *arguments: str) -> str:
        done = self._run(arguments)
        if done.returncode:
            raise failure(arguments[0], done.stderr)
        return done.stdout.decode("utf-8", "surrogateescape")

    def ask(self, *arguments: str) -> str | None:
        """Runs a git command for which exit status 1 means "no", and then returns None."""
        done = self._run(arguments)
        if done.returncode > 1:
            raise failure(arguments[0], done.stderr)
        return None if done.returncode else done.stdout.decode("utf-8", "surrogateescape").strip()

    def feed(self, *arguments: str, lines: Iterable[str]) -> None:
        """Runs a git command on these lines, and discards what it prints."""
        text = "".join(f"{line}\n" for line in lines)
        done = self._run(arguments, text.encode(), subprocess.DEVNULL)
        if done.returncode:
            raise failure(arguments[0], done.stderr)

    def filter(
        self, *arguments: str, items: Iterable[str], environment: dict[str, str] | None = None
    ) -> list[str]:
        """Runs a git command that reads and prints with `-z`. Exit status 1 means "none"."""
        text = "".join(f"{item}\0" for item in items).encode("utf-8", "surrogateescape")
        done = self._run(arguments, text, environment=environment)
        if done.returncode > 1:
            raise failure(arguments[0], done.stderr)
        return done.stdout.decode("utf-8", "surrogateescape").split("\0")[:-1]

    def _run(
        self,
        arguments: Sequence[str],
        stdin: bytes = b"",
        stdout: int = subprocess.PIPE,
        environment: dict[str, str] | None = None,
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *arguments],
                cwd=self.root,
                env=self.environment | (environment or {}),
                input=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
            )
        except FileNotFoundError:
            raise GitError("git is not on PATH.", "Install it.") from None

    def commit(self, name: str | None) -> str | None:
        """The commit that a name means, if this clone has it."""
        if not name:
            return None
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def is_ancestor(self, older: str, newer: str) -> bool:
        known = self.commit(older) is not None
        return known and self.ask("merge-base", "--is-ancestor", older, newer) is not None

    @property
    def is_shallow(self) -> bool:
        return (self.checkout.git_dir / "shallow").exists()

    def root_commit(self, tip: str | None) -> str | None:
        if tip is None or self.is_shallow:
            return None
        return self.git("rev-list", "--max-parents=0", "--first-parent", tip).strip()

    def entries(self, commit: str, folders: list[str]) -> dict[str, tuple[str, str]]:
        """The mode and the object id of everything under these folders, by path."""
        if not folders:
            return {}
        entries = self.git("ls-tree", "-r", "-z", "--full-tree", commit, "--", *folders)
        listed = (entry.partition("\t") for entry in entries.split("\0") if entry)
        return {path: (about[:6], about.rpartition(" ")[2]) for about, _, path in listed}

    def tree(self, commit: str, folders: list[str]) -> dict[str, str]:
        """The blob id of each memory file under these folders, by path."""
        return {
            path: blob
            for path, (mode, blob) in self.entries(commit, folders).items()
            if mode.startswith("100") and is_memory(path)  # not a link, not a submodule
        }

    def project_file_at(self, commit: str) -> ProjectFile | None:
        entry = self.git("ls-tree", "--full-tree", commit, "--", PROJECT_FILE).split()
        if not entry:
            return None
        return self._parse(entry[2], f"{PROJECT_FILE} in commit {commit[:7]}")

    def _parse(self, blob: str, place: str) -> ProjectFile:
        with self.blobs() as content:
            return ProjectFile.parse(content(blob), place)

    @contextmanager
    def object_reader(self) -> Iterator[Callable[[], tuple[IO[bytes], IO[bytes]]]]:
        """Gives a function that returns the input and the output of one `git cat-file --batch`.

        Git is started at its first call, since many callers end up reading nothing.
        """

        @cache
        def pipes() -> tuple[IO[bytes], IO[bytes]]:
            process = subprocess.Popen(
                ["git", "cat-file", "--batch"],
                bufsize=1 << 16,
                cwd=self.root,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            assert process.stdin is not None
            assert process.stdout is not None
            return process.stdin, process.stdout

        with ExitStack() as stack:
            yield pipes

    @contextmanager
    def blobs(self, expected: Iterable[str | None] = ()) -> Iterator[Callable[[str], bytes]]:
        """Gives a function that reads a blob by its id.

        A blob over the size limit is cut just past the limit. Git reads the `expected` ones ahead,
        which pays if they are then asked for in that order.
        """
        with self.object_reader() as pipes:
            upcoming = filter(None, expected)
            asked: deque[str] = deque()

            def read(blob: str) -> bytes:
                requests, answers = pipes()
                while asked and asked[0] != blob:
                    asked.popleft()
                    _next_blob(answers)
                if not asked:
                    onward = dropwhile(lambda each: each != blob, upcoming)
                    asked.extend(list(islice(onward, _BLOBS_AHEAD)) or [blob])
                    requests.write("".join(f"{each}\n" for each in asked).encode())
                    requests.flush()
                asked.popleft()
                if (data := _next_blob(answers)) is None:
                    raise GitError(f"git cannot read object {blob}.", "Run `git fsck`.")
                return data

            yield read


def _next_blob(answers: IO[bytes]) -> bytes | None:
    """One answer of `git cat-file --batch`. None if the object is missing or incomplete."""
    header = answers.readline().split()
    size = int(header[2]) if len(header) == 3 else -1
    data = answers.read(min(size, MAX_FILE_BYTES + 1)) if size > 0 else b""
    left = size + 1 - len(data)
    while left > 0 and (skipped := answers.read(min(left, 1 << 20))):
        left -= len(skipped)
    return None if size < 0 or left else data


def failure(command: str, stderr: bytes) -> GitError:
    text = stderr.decode(errors="replace").strip()
    said = text.partition("\n")[0].removeprefix("fatal: ")
    hint = "Nothing was published."
    if remedy := re.search(r"git config --global --add safe\.directory .*", text):
        hint = f"If you trust its owner, run `{remedy[0].strip()}`."
    elif re.match(r"unable to read \(?[0-9a-f]{40}", said):
        hint = "This clone lacks that object. Run `git fsck`, or clone again."
    return GitError(f"git {command} failed: {said.rstrip('.')}.", hint)
