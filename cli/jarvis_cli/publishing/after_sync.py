"""What follows a sync: promotions, skills, and a snapshot for when the spine is down."""

import contextlib
from pathlib import Path

from jarvis_cli.output import tell, warn
from jarvis_cli.publishing.sync_report import promotion_words
from jarvis_core import checkouts, module, outbox, this_clone
from jarvis_core.client import Client
from jarvis_core.errors import JarvisError, NotAllowedError
from jarvis_core.project import Checkout
from jarvis_hooks.offline import projects, snapshot
from jarvis_hooks.recalling import popularity, refresh
from jarvis_hooks.recalling.index import Index
from jarvis_sync.branches import promotion
from jarvis_sync.definition_files import skills_folder, starter_skills
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.plan import Report


def refresh_snapshot(client: Client, project: str) -> None:
    """Updates what agents read from this machine: rules, guards, skills and what files recall."""
    for here in projects.around(str(Path.cwd()))[:1]:
        checkouts.record(Path(here.root), here.name)
    with contextlib.suppress(JarvisError):
        outbox.introduce(client)
        checkout = Checkout.around(Path.cwd())
        for name in {None, checkout and module.in_use(checkout)}:
            snapshot.save(project, client.call("startup", project=project, module=name), name)
        refresh_skills(client, project)
    with contextlib.suppress(JarvisError, OSError):
        refresh_recall(client, project)


def refresh_recall(client: Client, project: str) -> None:
    refresh.refresh(client, project)
    for here in projects.around(str(Path.cwd()))[:1]:
        if here.name == project:
            popularity.count(here.root, Index(project))


def refresh_skills(client: Client, project: str) -> None:
    from jarvis_hooks.installing import skill  # here, because most git hooks never come this far

    checkout = Checkout.around(Path.cwd())
    project_file = checkout.project_file(or_last_good=True) if checkout else None
    if checkout and project_file and project_file.project == project:
        in_use = module.in_use(checkout)
        found = starter_skills.with_the_projects(client, project, in_use, with_files=True)
        active = [each for each in found if "files" in each]
        used = [] if this_clone.is_off(checkout) else skill.folders(checkout)
        if not used:  # no agent is set up, so only what the team added itself is written
            used = [skills_folder.FOLDER]
            active = [each for each in active if each["origin"] != starter_skills.ORIGIN]
        for folder in (*skill.others(checkout, used), *used):
            for warning in skills_folder.write(checkout, active if folder in used else [], folder):
                warn(warning)


def promote_merged(repo: Repository, client: Client, project: str, report: Report) -> None:
    if report.commit:
        with contextlib.suppress(NotAllowedError):
            for promoted in promotion.promote_merged(repo, client, project, report.commit):
                tell(f"jarvis: {promotion_words(promoted)}")
