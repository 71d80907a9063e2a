"""Whether the repository has instructions, rules or records that the project does not read."""

from collections.abc import Iterator

from jarvis_cli.diagnoses import Diagnosis
from jarvis_core import this_clone
from jarvis_core.project import PROJECT_FILE, ProjectFile
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding.proposal import Proposal

_MOST_NAMED = 8


def diagnose(repo: Repository, project_file: ProjectFile) -> Iterator[Diagnosis]:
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
