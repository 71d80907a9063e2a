"""Where the agents read skills, and the one skill that is committed: when to use Jarvis."""

from collections.abc import Callable, Container, Iterable
from pathlib import Path

from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import DEFAULT_AGENT, DIALECTS
from jarvis_hooks.installing import agents_md
from jarvis_hooks.installing.install import installed_agents
from jarvis_hooks.installing.own_file import OwnFile

_READ_BY = {agents_md.AGENT: (".agents/skills",)} | {
    name: dialect.skill_folders for name, dialect in DIALECTS.items()
}
FOLDERS = sorted({folder for read in _READ_BY.values() for folder in read})


def folders(checkout: Checkout) -> list[str]:
    """The folders that reach the agents that are set up. Agents share one where they can.

    Teams often link one agent's folder to another's, and then one is enough.
    """
    agents = set(installed_agents(checkout))
    if agents_md.is_installed(checkout):
        agents.add(agents_md.AGENT)
    chosen: dict[Path, str] = {}
    for read in sorted((read for name, read in _READ_BY.items() if name in agents), key=len):
        real = [(checkout.root / folder).resolve() for folder in read]
        if not chosen.keys() & real:
            chosen[real[0]] = read[0]
    return list(chosen.values())


def others(checkout: Checkout, used: list[str]) -> list[str]:
    """The folders that are to have no skill of ours."""
    real = {(checkout.root / folder).resolve() for folder in used}
    return [folder for folder in FOLDERS if (checkout.root / folder).resolve() not in real]


def paths(checkout: Checkout, used: Iterable[str] = FOLDERS) -> list[Path]:
    return [_file(checkout, folder).path for folder in used]


def install(checkout: Checkout, without: Container[Path] = ()) -> list[Path]:
    used = folders(checkout) or [DIALECTS[DEFAULT_AGENT].skill_folders[0]]
    unwanted = (_file(checkout, folder) for folder in others(checkout, used))
    wanted = (_file(checkout, folder) for folder in used)
    return [file.path for file in unwanted if file.path not in without and file.remove()] + [
        file.path for file in wanted if file.path not in without and file.save()
    ]


def uninstall(checkout: Checkout, keep: Callable[[Path], bool] = lambda _: False) -> list[Path]:
    files = (_file(checkout, folder) for folder in FOLDERS)
    return [
        file.path for file in files if file.path.exists() and not keep(file.path) and file.remove()
    ]


def _file(checkout: Checkout, folder: str) -> OwnFile:
    text = (Path(__file__).parent.parent / "skill.md").read_text(encoding="utf-8")
    return OwnFile(checkout, f"{folder}/jarvis/SKILL.md", text)
