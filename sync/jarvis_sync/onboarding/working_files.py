"""The files of a working tree that git has, or would add, also where the checkout is sparse."""

import os
from collections.abc import Callable
from functools import cached_property

from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.selection import LINK, link_target
from jarvis_sync.reading.decoding import MAX_FILE_BYTES

_MOST_HOPS = 8


class WorkingFiles:
    def __init__(self, repo: Repository, blob: Callable[[str], bytes]) -> None:
        self.repo, self._blob = repo, blob
        self._off_disk: dict[str, str] = {}
        self.links: set[str] = set()
        self.files: set[str] = set()
        gone = set(repo.git("ls-files", "-z", "--deleted").split("\0"))
        for entry in repo.git("ls-files", "-z", "-t", "--stage").split("\0"):
            about, _, path = entry.partition("\t")
            if path in gone:
                continue
            if about[2:8] == LINK:
                self.links.add(path)
            elif about[2:5] == "100":
                self.files.add(path)
            if about[0] == "S":
                self._off_disk[path] = about.split()[2]
        for path in repo.git("ls-files", "-z", "--others", "--exclude-standard").split("\0"):
            if path and not path.endswith("/"):  # that is another repository
                (self.links if (repo.root / path).is_symlink() else self.files).add(path)

    @cached_property
    def folders(self) -> set[str]:
        found: set[str] = set()
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in found:
                found.add(path)
        return found

    def read(self, path: str, most: int = MAX_FILE_BYTES + 1) -> bytes:
        """The start of a file. One that cannot be read is empty here; sync reads git's copy."""
        if path in self._off_disk:
            return self._blob(self._off_disk[path])[:most]
        try:
            with open(f"{self.repo.root}/{path}", "rb") as file:  # noqa: PTH123 - there are many
                return file.read(most)
        except OSError:
            return b""

    def resolve(self, path: str) -> str | None:
        """Where a path leads through symbolic links. None if out of the repository, or nowhere."""
        for _ in range(_MOST_HOPS):
            link = next((each for each in self.links if f"{path}/".startswith(f"{each}/")), None)
            if link is None:
                return path if path in self.files or path in self.folders else None
            on_disk = self.repo.root / link
            text = os.fsencode(on_disk.readlink()) if on_disk.is_symlink() else self.read(link)
            if (target := link_target(link, text)) is None:
                return None
            path = os.path.normpath(target + path.removeprefix(link))
        return None
