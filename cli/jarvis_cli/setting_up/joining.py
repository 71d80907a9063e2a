"""What `connect` does for the repository that it is run in: sets it up, and brings its history.

Everything is asked before the new spine is in use, so that an interrupted question sends nothing.
"""

import sys
from collections.abc import Callable
from typing import TypedDict

import typer

from jarvis_cli.output import count, harmless, progress_bar, tell, warn
from jarvis_cli.publishing.after_sync import refresh_snapshot
from jarvis_cli.publishing.sync_report import summary, tell_problems
from jarvis_core import account, outbox, places, settings, this_clone
from jarvis_core.client import Client, connect
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.files import write_if_changed
from jarvis_core.local_state import LocalState
from jarvis_core.rows.handoffs import Handoff
from jarvis_core.rows.projects import ProjectCard
from jarvis_sync.definition_files.definitions_sync import sync_all
from jarvis_sync.exchange import carrying
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.publishing import registration
from jarvis_sync.publishing.git_source import ForkError
from jarvis_sync.publishing.publish import WRITE_SECONDS


class Joined(TypedDict):
    project: str
    notes: int  # copied from the local spine
    handoffs: int
    withheld: list[str]  # what is private, and stays on this machine


class Joining:
    def __init__(self, repo: Repository, project: str, team: Client, role: str) -> None:
        self._repo, self._project, self._role = repo, project, role
        self._team = team.within(WRITE_SECONDS)
        self._local: Client | None = None  # if it has something to bring
        self._folders: list[str] = []
        self._handoffs: list[Handoff] = []
        self._withheld: list[str] = []
        self._brings_notes = self._withholds_files = self._is_settled = False

    @classmethod
    def of(cls, repo: Repository, team: Client, role: str, *, here: bool) -> "Joining | None":
        """A project that the team lacks goes there only with `here`: it may be a side project."""
        project_file = repo.project_file_if_any()
        if project_file is None or this_clone.is_off(repo.checkout):
            return None
        name = project_file.project
        if _card(team, name) or (here and role == "writer"):
            return cls(repo, name, team, role)
        way = "`jarvis connect --here` moves" if role == "writer" else "A writer's token can move"
        tell(f'That spine has no project "{name}". {way} it there.')
        return None

    def ask(self, with_private: bool | None) -> None:
        checkout, project = self._repo.checkout, self._project
        is_known = _card(self._team, project)
        if is_known:  # refuses another repository's name, before anything of ours is sent
            self._check_origin()
        self._is_settled = bool(is_known) and with_private is None and self._has_joined_before()
        if self._is_settled:
            return
        if this_clone.is_private(checkout) and not (is_known or with_private):
            question = f'"{project}" was set up for you alone. Show its memories to the team?'
            if with_private is False or not _agrees(question, unattended=False):
                raise JarvisError(
                    f'Project "{project}" is private, and the team could read it there. '
                    "Nothing was changed.",
                    "Add --with-private to move it all the same.",
                )
        if self._role in ("agent", "writer"):
            self._look_at_the_local_spine()
        if self._local and (notes := self._local.call("notes", project=project, withdrawn=True)):
            question = f"Bring {count(len(notes), 'note')} from this machine? The team reads them."
            is_usual = not this_clone.is_private(checkout)
            self._brings_notes = with_private or _agrees(question, unattended=is_usual)
            if not self._brings_notes:
                self._withheld.append(count(len(notes), "note"))
        private = self._private_things()
        if private and with_private is None:
            with_private = _agrees(
                f"Send what is private too ({', '.join(private)})? Teammates cannot read it, but "
                "whoever runs the spine can.",
                unattended=False,
            )
        if not with_private:
            self._withheld += private
            self._handoffs = []
        if not is_known:
            registration.register(self._repo, self._team, project)
        self._withholds_files = bool(private) and not with_private

    def carry_out(self, set_up: Callable[[], None] | None) -> Joined:
        """The new spine is in use by now. `set_up` is for a clone that has no git hooks yet."""
        checkout, project = self._repo.checkout, self._project
        joined = Joined(project=project, notes=0, handoffs=0, withheld=self._withheld)
        if not self._is_settled:
            this_clone.set_withholding(checkout, on=self._withholds_files)
        if set_up and not checkout.kept("hook").exists():
            set_up()
        elif checkout.kept("hook").exists() and not self._is_settled:
            self._publish()
        if self._local:
            self._bring(self._local, joined)
        refresh_snapshot(connect(), project)
        write_if_changed(checkout.kept("joined"), self._spine_mark())
        if self._withheld:
            way = "`jarvis connect --with-private` sends that too"
            tell(f"Kept on this machine: {', '.join(self._withheld)}. {way}.")
        for folder in self._folders:
            tell(f"The folder {folder} was not sent. `jarvis sync --dir PATH` sends it.")
        return joined

    def _check_origin(self) -> None:
        """A fork shares the first commit, and reads the team's rules as any clone does."""
        source, authority = registration.locate(self._repo, self._team, self._project)
        first = source["root_commit"]
        if authority is None and first and not self._repo.commit(first):
            raise JarvisError(
                f'Project "{self._project}" on that spine is another repository\'s.',
                "Give this one another name in .jarvis.toml, and connect again.",
            )

    def _has_joined_before(self) -> bool:
        return places.read(str(self._repo.checkout.kept("joined"))).decode() == self._spine_mark()

    def _spine_mark(self) -> str:
        return account.checksum(f"{self._team.url} {self._team.call('status')['workspace']}")

    def _look_at_the_local_spine(self) -> None:
        if (state := LocalState.load()) is None:
            return
        from jarvis_core.direct import DirectClient
        from jarvis_core.local import spine

        try:
            state = spine.revive() if state.stopped or state.needs_start() else state
        except UnreachableError as error:
            warn(f"nothing is brought from the local spine. {error.message}")
            return
        local = DirectClient(state.database_url("writer"), WRITE_SECONDS, is_pooled=True)
        if not (card := _card(local, self._project)):
            return
        if registration.locate(self._repo, local, self._project)[1] is None:
            return  # there, the name is another repository's
        if not settings.is_remote():
            outbox.deliver(local)
        self._local, self._handoffs = local, carrying.own_handoffs(local, self._project)
        self._folders = [each for each in card["folders"] if this_clone.OWN_FOLDER not in each]

    def _private_things(self) -> list[str]:
        things = [count(len(self._handoffs), "handoff")] * bool(self._handoffs)
        folder = this_clone.own_folder(self._repo.checkout)
        if folder and any(each.name != ".gitignore" for each in folder.glob("*")):
            things.append(f"the files in {this_clone.OWN_FOLDER}")
        if any(settings.in_home("workflows").glob("*")):
            things.append("your personal workflows")
        return things

    def _publish(self) -> None:
        if self._role != "writer":
            return
        try:
            with progress_bar("Syncing") as progress:
                report = sync_all(self._repo, self._team, progress=progress)
        except (GitError, ForkError) as error:
            warn(str(error))
            return
        tell_problems(report)
        if report.changed:
            tell(f"Published {self._project}, with its history from git: {summary(report)}.")

    def _bring(self, local: Client, joined: Joined) -> None:
        carrying.modules(local, self._team, self._project)
        if self._brings_notes:
            joined["notes"], clashes = carrying.notes(local, self._team, self._project)
            if clashes:
                tell(f"The team has other notes under these keys, which stay: {', '.join(clashes)}")
        joined["handoffs"] = carrying.handoffs(self._handoffs, self._team, self._project)
        numbers = {"note": joined["notes"], "handoff": joined["handoffs"]}
        if both := " and ".join(count(number, what) for what, number in numbers.items() if number):
            tell(f"Brought {both} from the local spine, which keeps its copy.")


def _card(client: Client, project: str) -> ProjectCard | None:
    return next((each for each in client.call("projects") if each["name"] == project), None)


def _agrees(question: str, *, unattended: bool) -> bool:
    """`unattended` is the answer without a terminal, and the one that Enter gives."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return unattended
    return typer.confirm(harmless(question), default=unattended, err=True)
