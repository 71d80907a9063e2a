"""Whether the project file reads all that the repository has, and excludes what it means to."""

import re
from collections.abc import Iterator

from jarvis_cli.diagnoses import Diagnosis
from jarvis_core import this_clone
from jarvis_core.globs import matches_path
from jarvis_core.project import PROJECT_FILE, ProjectFile
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding.proposal import Proposal
from jarvis_sync.reading.problems import nearest

_MOST_NAMED = 8


def diagnose(repo: Repository, project_file: ProjectFile) -> Iterator[Diagnosis]:
    yield from _unlisted(repo, project_file)
    yield from _excluding_nothing(repo, project_file)


def _excluding_nothing(repo: Repository, project_file: ProjectFile) -> Iterator[Diagnosis]:
    """A misspelt name leaves its rule in force. A wildcard or a folder may be for later files."""
    names = [each for each in project_file.exclude if re.fullmatch(r"[^*?\[{]+\.mdc?", each)]
    if not names:
        return
    files = repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    pages = [path for path in files if path.lower().endswith((".md", ".mdc"))]
    for name in names:
        if not any(matches_path(name, path) for path in pages):
            meant = nearest(name, pages, likeness=0.8)
            remedy = f'Did you mean "{meant}"?' if meant else f"Take it out of {PROJECT_FILE}."
            yield Diagnosis("exclude", "warning", f'"{name}" names no file.', remedy)


def _unlisted(repo: Repository, project_file: ProjectFile) -> Iterator[Diagnosis]:
    proposal = Proposal(repo, project_file)
    if not (paths := [found.path for found in proposal.new]):
        return
    more = f", and {len(paths) - _MOST_NAMED:,} more" * (len(paths) > _MOST_NAMED)
    detail = f"Not in `sources`, so not read: {', '.join(paths[:_MOST_NAMED])}{more}."
    if obstacle := proposal.obstacle(private=this_clone.is_private(repo.checkout)):
        yield Diagnosis("sources", "note", detail, f"They cannot be added from here: {obstacle}.")
    else:
        remedy = (
            f"Run `jarvis init`, which adds them to {PROJECT_FILE}. Take out any you do not want."
        )
        yield Diagnosis("sources", "warning", detail, remedy)
