"""Works out which of a repository's sources the project file lacks, and adds them to it."""

import contextlib
import glob
from functools import cached_property
from pathlib import Path, PurePosixPath

from jarvis_core import limits, places, this_clone
from jarvis_core.errors import JarvisError
from jarvis_core.files import write_if_changed
from jarvis_core.project import PROJECT_FILE, ProjectFile, text_of
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import project_text, survey
from jarvis_sync.onboarding.survey import Found

_MOST_VERSIONS = 200  # of the project file, in which to look for a source that was taken out


class Proposal:
    def __init__(self, repo: Repository, existing: ProjectFile | None) -> None:
        self._repo, self._existing = repo, existing
        self._survey = survey.of(repo)
        self._offered: list[str] = []
        self.left_out = {
            path: why
            for path, why in self._survey.left_out.items()
            if path in self._survey.never_read or not self._is_read(path)
        }
        self.new: list[Found] = []
        for found in self._survey.found:
            if why := self._objection(found):
                self.left_out[found.path] = why
            elif not self._is_listed(found.path):
                self.new.append(found)

    @property
    def found(self) -> list[Found]:
        """The sources that were found and are in use, or will be."""
        return [each for each in self._survey.found if each.path not in self.left_out]

    @property
    def file(self) -> Path:
        """The project file in force here: the working tree's, or else this clone's own copy."""
        shared = self._repo.root / PROJECT_FILE
        return shared if shared.exists() else self._repo.checkout.kept(PROJECT_FILE)

    @property
    def is_private_file(self) -> bool:
        return (
            this_clone.is_private(self._repo.checkout)
            and not self._is_tracked
            and (self.file == self._repo.checkout.kept(PROJECT_FILE))
        )

    def obstacle(self, *, private: bool) -> str | None:
        """Why no source can be added to the project file from here."""
        if private and self._is_tracked:
            return f"git tracks {PROJECT_FILE}, and this clone is private"
        is_elsewhere = self._existing and not (self._repo.root / PROJECT_FILE).exists()
        if is_elsewhere and not self.is_private_file:
            return f"{PROJECT_FILE} is not in this working tree"
        return None

    def decline(self, found: Found, why: str, *, for_good: bool) -> None:
        self.new.remove(found)
        self.left_out[found.path] = why
        self._offered += [found.path] * for_good

    def text(self, start: str) -> str:
        """A project file's text with the new sources in it."""
        listed = ProjectFile.parse(start.encode(), str(self.file))
        new = [each.path for each in self.new]
        # `docs/adr` brings `docs/adr/AGENTS.md` along.
        paths = [p for p in new if (_with_parents(p) - {p}).isdisjoint([*listed.sources, *new])]
        exclude = [
            glob.escape(each).replace("{", "[{]")
            for each in self._survey.exclude
            if each.startswith(tuple(f"{path}/" for path in paths)) and not listed.excludes(each)
        ]
        text = project_text.with_more(start, str(self.file), paths, exclude)
        if paths or self._offered:
            known = (each.path for each in self.found)
            text = project_text.with_offered(text, [*known, *self._offered])
        return text

    def remember(self, text: str) -> None:
        """Keeps this clone's copy of the project file, and notes what it has been offered."""
        checkout = self._repo.checkout
        listed = ProjectFile.parse(text.encode()).sources
        this_clone.add_offered(checkout, [*self._listed_here, *listed, *self._offered])
        write_if_changed(checkout.kept(PROJECT_FILE), text)

    @cached_property
    def present_text(self) -> str:
        if self.file.exists() and not (self._is_tracked and self.file.parent != self._repo.root):
            return text_of(limits.PROJECT_FILE.read_file(self.file))
        return self._existing.to_toml() if self._existing else ""

    @cached_property
    def _is_tracked(self) -> bool:
        return bool(self._repo.git("ls-files", "--", PROJECT_FILE))

    def _is_listed(self, path: str) -> bool:
        return self._existing is not None and bool(_with_parents(path) & {*self._existing.sources})

    def _is_read(self, path: str) -> bool:
        return bool(self._existing and self._is_listed(path) and not self._existing.excludes(path))

    def _objection(self, found: Found) -> str | None:
        existing = self._existing
        if existing is None:
            return None
        if all(map(existing.excludes, found.files or [found.path])):
            return "`exclude` names it"
        if self._is_listed(found.path):
            return None
        if any(each.startswith(f"{found.path}/") for each in existing.sources):
            return "`sources` names only a part of it"
        paths = _with_parents(found.path) - {"."}
        is_known = any(project_text.was_offered(self.present_text, path) for path in paths)
        if is_known or paths & self._listed_here or paths & self._listed_in_history:
            return "it was taken out of `sources`, or declined"
        return None

    @cached_property
    def _listed_here(self) -> set[str]:
        """Release 0.1.0 kept no list of what it offered, but it did keep these two copies."""
        checkout = self._repo.checkout
        copies = (checkout.kept(PROJECT_FILE), checkout.kept("as-written.toml"))
        return this_clone.offered(checkout).union(*(_sources(places.read(str(c))) for c in copies))

    @cached_property
    def _listed_in_history(self) -> set[str]:
        repo = self._repo
        if not repo.commit("HEAD"):
            return set()
        commits = repo.git("rev-list", f"-{_MOST_VERSIONS}", "HEAD", "--", PROJECT_FILE).split()
        found: set[str] = set()
        with repo.blobs() as content:
            for commit in commits:
                with contextlib.suppress(JarvisError):  # that commit deleted the file
                    found.update(_sources(content(f"{commit}:{PROJECT_FILE}")))
        return found


def _sources(data: bytes) -> list[str]:
    try:
        return ProjectFile.parse(data).sources
    except JarvisError:
        return []


def _with_parents(path: str) -> set[str]:
    return {path, *map(str, PurePosixPath(path).parents)}
