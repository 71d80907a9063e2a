"""Sets a coding agent up in the repository's own settings: hooks, MCP server and permissions."""

import re
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from jarvis_core import limits, places, this_clone
from jarvis_core.project import PROJECT_FILE, Checkout
from jarvis_hooks.dialects.agents import AGENTS, DIALECTS
from jarvis_hooks.dialects.dialect import Dialect
from jarvis_hooks.installing import agents_md, git_exclude, hook_entries, mcp_registration
from jarvis_hooks.installing.own_file import COMMENT, OwnFile
from jarvis_hooks.installing.settings_file import SettingsFile


class Plan:
    """The agents' files with Jarvis added, not yet saved. Raises if one cannot be edited."""

    def __init__(self, checkout: Checkout, agents: list[str], *, private: bool = False) -> None:
        self._checkout = checkout
        self._dialects = [DIALECTS[agent] for agent in agents if agent != agents_md.AGENT]
        if agents_md.AGENT in agents:
            agents_md.prepare(checkout)
        self._settings: dict[Path, SettingsFile] = {}
        self._own: list[OwnFile] = []
        for dialect in self._dialects:
            for holder, name in _hook_files(checkout, dialect, private=private):
                hook_entries.add(file := self._file(holder, name), dialect)
                for keys, items in dialect.listed_settings().items():
                    present = file.list_at(*keys)
                    present += [item for item in items if item not in present]
            mcp_registration.add(self._file(checkout, dialect.mcp_file), dialect)
            self._own += _own_files(checkout, dialect)
        for file in self._settings.values():
            if file.is_changed:
                file.formatted()  # raises now for a file that could not be written later

    def _file(self, checkout: Checkout, name: str) -> SettingsFile:
        if (path := checkout.root / name) not in self._settings:
            self._settings[path] = SettingsFile.named(checkout, name)
        return self._settings[path]

    def changes(self) -> list[SettingsFile | OwnFile]:
        files: list[SettingsFile | OwnFile] = [*self._settings.values(), *self._own]
        return [file for file in files if file.is_changed]

    def paths(self) -> list[Path]:
        return [*self._settings, *(file.path for file in self._own)]

    def exclude_local_files(self) -> None:
        for dialect in self._dialects:
            for holder, name in _hook_files(self._checkout, dialect)[1:]:
                git_exclude.set_local(holder, name, is_wanted=True)

    def save(self, without: Container[Path] = ()) -> list[Path]:
        """Returns the files that changed."""
        self.exclude_local_files()
        return [file.path for file in self.changes() if file.path not in without and file.save()]


def prepare(checkout: Checkout, agent: str) -> SettingsFile:
    """The agent's settings with our hooks in, not yet saved."""
    file = SettingsFile(checkout, AGENTS[agent].settings_file)
    hook_entries.add(file, DIALECTS[agent])
    return file


def uninstall(checkout: Checkout, keep: Callable[[Path], bool] = lambda _: False) -> list[Path]:
    """Takes Jarvis out of every agent's files, and returns those that changed."""
    changed = []
    for dialect in DIALECTS.values():
        own = (file for file in _own_files(checkout, dialect) if file.path.exists())
        changed += [file.path for file in own if not keep(file.path) and file.remove()]
        hook_files = _hook_files(checkout, dialect)
        for holder, name in dict.fromkeys([*hook_files, (checkout, dialect.mcp_file)]):
            if not (file := SettingsFile.mentioning_jarvis(holder, name)) or keep(file.path):
                continue
            if (holder, name) in hook_files:
                hook_entries.remove(file)
                for keys, items in dialect.listed_settings().items():
                    file.take_out(keys, items)
            if name == dialect.mcp_file:
                mcp_registration.remove(file, dialect)
            changed += [file.path] * file.restore()
            if name == dialect.local_settings_file and not file.path.exists():
                git_exclude.set_local(holder, name, is_wanted=False)
    return changed


def installed_agents(checkout: Checkout) -> list[str]:
    paths = {agent: hooks_path(checkout, agent) for agent in AGENTS}
    return [
        agent
        for agent, path in paths.items()
        if path.is_file()
        and re.search(rb"""jarvis\\?['"]? hook session-start""", limits.SETTINGS.read_file(path))
    ]


def hooks_path(checkout: Checkout, agent: str) -> Path:
    holder, name = _first_hook_file(checkout, agent)
    return holder.root / name


def is_working(checkout: Checkout, agent: str) -> bool:
    """Whether each essential hook is registered, and its program exists."""
    return set(missing_hooks(checkout, agent).values()) <= {"post-tool-use"}


def missing_hooks(checkout: Checkout, agent: str) -> dict[str, str]:
    """The events at which the agent would not run Jarvis, each with its hook."""
    file, missing = SettingsFile(*_first_hook_file(checkout, agent)), {}
    for event, hook in AGENTS[agent].events.items():
        groups = file.list_at("hooks", event)
        runs = any(hook_entries.can_run(handler) for _, handler in hook_entries.ours(groups))
        if not (runs or hook_entries.is_run_by_user(groups, hook)):
            missing[event] = hook
    return missing


def main_worktree(checkout: Checkout) -> Checkout:
    """Agents look for a linked worktree's local settings, and its trust, in the main one."""
    git_dir = checkout.git_dir
    return Checkout(git_dir.parent, git_dir) if git_dir.name == ".git" else checkout


def _first_hook_file(checkout: Checkout, agent: str) -> tuple[Checkout, str]:
    return _hook_files(checkout, DIALECTS[agent], private=this_clone.is_private(checkout))[0]


def _hook_files(
    checkout: Checkout, dialect: Dialect, *, private: bool = False
) -> list[tuple[Checkout, str]]:
    """The committed file, and then the local ones. A submodule needs its own, being a root too.

    A private clone does without the committed file, where the agent has a local one.
    """
    files = [(checkout, dialect.hooks.settings_file)]
    if local := dialect.local_settings_file:
        files += [(holder, local) for holder in (main_worktree(checkout), *_submodules(checkout))]
    return files[1:] if private and local else files


def _submodules(checkout: Checkout) -> Iterator[Checkout]:
    """Those that are checked out, at any depth. One that is a project has its own set-up."""
    for path in places.submodules(str(checkout.root)):
        root = (checkout.root / path).resolve()
        inner = Checkout.around(root)
        is_own = inner and inner.root == root and checkout.root in root.parents
        if inner and is_own and not (root / PROJECT_FILE).exists():
            yield inner
            yield from _submodules(inner)


def _own_files(checkout: Checkout, dialect: Dialect) -> list[OwnFile]:
    return [OwnFile(checkout, name, COMMENT + text) for name, text in dialect.own_files().items()]
