"""Where `guard` gets its guards: those in force, or those of one file that is being written."""

from pathlib import Path

from jarvis_cli.output import warn
from jarvis_core import limits
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError, NotFoundError, UnreachableError
from jarvis_core.project import Checkout
from jarvis_core.rows.startup import Guard
from jarvis_hooks.guarding.released import Released
from jarvis_hooks.offline import from_git, projects, rule_guards, snapshot
from jarvis_hooks.offline.guards_snapshot import as_enforced, guards_path, stored_guards
from jarvis_sync.reading.memory_file import Vocabulary, read
from jarvis_sync.reading.problems import RejectedError


def in_force(project: str) -> list[Guard]:
    """Fetches the guards and saves them for the hook.

    Without the spine, returns the guards that the hook would use.
    """
    try:
        snapshot.save(project, startup := connect().call("startup", project=project))
    except (UnreachableError, NotFoundError) as error:
        if isinstance(error, UnreachableError) and Path(guards_path(project)).exists():
            warn(f"{error.message} These are the guards of its last snapshot.")
            return as_enforced(stored_guards(project))
        here = next((each for each in projects.around(".") if each.name == project), None)
        if not (here and (from_files := from_git.startup(here))):
            raise
        warn(f"{error.message} These guards are from {from_git.origin(here)}.")
        return as_enforced(from_files["guards"])
    return as_enforced(startup["guards"])


def of_file(file: Path) -> tuple[str, list[Guard]]:
    """The root that its paths start at, and its guards. Says what would keep them from holding."""
    checkout = Checkout.around(Path.cwd())
    root = checkout.root if checkout else Path.cwd()
    file = file if file.exists() else root / file  # as a denial names it
    if not file.is_file():
        raise NotFoundError(f"{file} is not a file.", "Give the path of the rule's Markdown file.")
    whole = file.parent.resolve() / file.name
    path = (whole.relative_to(root) if whole.is_relative_to(root) else file).as_posix()
    try:
        document, warnings = read(path, limits.TEXT.read_file(file), Vocabulary())
    except RejectedError as error:
        raise JarvisError(f"{path}:{error.line}: {error.message}") from None
    guards = as_enforced(rule_guards.of(path, document))
    doubts = list(map(str, warnings))
    if not guards:
        doubts.append(f"{path} has no deny_commands, ask_commands, deny_paths or ask_paths.")
    elif document["status"] != "active":
        doubts.append(f"{path} is {document['status']}, and only an active rule is enforced.")
    doubts += [
        f'{path}: released_in "{glob}" fits no branch or tag here, so nothing counts as released.'
        for glob in document["guards"].get("released_in", ())
        if not Released(str(root)).refs(glob)
    ]
    for doubt in doubts:
        warn(doubt)
    return str(root), guards
