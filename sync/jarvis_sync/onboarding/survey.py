"""Looks through a repository for the sources that it already has."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from jarvis_core import places
from jarvis_sync.git.history import inside
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import foreign, record_folders
from jarvis_sync.onboarding.working_files import WorkingFiles
from jarvis_sync.publishing.left_out import in_another_format, may_lead_to_memory
from jarvis_sync.reading import agent_files, own_block, pointers
from jarvis_sync.reading.memory_file import is_memory

Kind = Literal["memory", "rules", "instructions", "records", "linked"]

_CLAUDES_MEMORY = ".claude/memory"
_SUBAGENTS_MEMORY = ".claude/agent-memory"
_AGENT_FOLDERS = (_CLAUDES_MEMORY, *agent_files.RULE_FOLDERS)
_AGENT_NAMES = tuple(agent_files.INSTRUCTION_FILES)


class Found(NamedTuple):
    path: str
    kind: Kind
    files: list[str]  # the documents in it
    tool: str | None = None  # whose rule folder it is, or whose rule folder links to it


@dataclass
class Survey:
    found: list[Found] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # why, by path
    # What lies within a found folder and is not to be read, such as the records' template.
    exclude: list[str] = field(default_factory=list)
    # Links, stand-ins and other formats, which sync does not read even inside a source.
    never_read: set[str] = field(default_factory=set)


def of(repo: Repository) -> Survey:
    with repo.blobs() as blob:
        files, survey = WorkingFiles(repo, blob), Survey()
        documents = [
            path
            for path in files.files
            if record_folders.is_document(path) or path.endswith((".mdc", *_AGENT_NAMES))
        ]
        own = _own(files, sorted(documents), survey)
        _add_agent_files(files, own, survey)
        is_found = inside([each.path for each in survey.found] + ["memory", _SUBAGENTS_MEMORY])
        rest = [p for p in own if not (is_found(p) or agent_files.recognise(p))]
        _add_records(files, rest, documents, survey)
        _follow_links(files, survey)
        _drop_unusable(files, survey)
    survey.never_read |= files.links
    return survey


def _own(files: WorkingFiles, documents: list[str], survey: Survey) -> list[str]:
    own = []
    for path in documents:
        if not (others := foreign.folder_of_others(files, path)):
            own.append(path)
        elif agent_files.recognise(path) or record_folders.is_named_for_records(path):
            survey.left_out[others[0]] = others[1]
    return own


def _add_agent_files(files: WorkingFiles, own: list[str], survey: Survey) -> None:
    in_folders: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
    instructions = []
    for path in own:
        if path.startswith(f"{_SUBAGENTS_MEMORY}/"):
            survey.left_out[_SUBAGENTS_MEMORY] = "each subagent's own notes"
        elif path.startswith(f"{_CLAUDES_MEMORY}/"):
            in_folders[_CLAUDES_MEMORY, None].append(path)
        elif (file := agent_files.recognise(path)) and file.is_instruction:
            if not own_block.is_all_of(files.read(path)):
                instructions.append(path)
        elif file:
            in_folders[file.source, file.tool].append(path)
    for name in _AGENT_FOLDERS:  # one that is empty or ignored today may get a rule tomorrow
        folder = files.repo.root / name
        if folder.is_dir() and folder.resolve() == folder:
            in_folders.setdefault((name, agent_files.RULE_FOLDERS.get(name)), [])
    for (path, tool), paths in sorted(in_folders.items()):
        survey.found.append(Found(path, "rules" if tool else "memory", paths, tool))

    stand_ins = pointers.stand_ins(instructions, files.read)
    survey.never_read.update(stand_ins)
    for path in sorted(instructions, key=lambda path: (path.count("/"), path)):
        if path in stand_ins:
            survey.left_out[path] = f"one memory with {stand_ins[path]}"
        else:
            survey.found.append(Found(path, "instructions", [path]))
    for name in _AGENT_NAMES:
        if (
            (files.repo.root / name).is_file()
            and not files.resolve(name)
            and name not in files.links
            and not own_block.is_all_of(places.read(str(files.repo.root / name)))
        ):
            survey.left_out[name] = "git ignores it"


def _add_records(files: WorkingFiles, own: list[str], documents: list[str], survey: Survey) -> None:
    records = record_folders.find(filter(record_folders.is_document, own), files.read)
    for folder in records.doubted:
        survey.left_out[folder] = "no file in it has a record's number, status or sections"
    for path, paths in records.sources.items():
        if paths == [path] and not is_memory(path):
            survey.left_out[path] = "it reads like a record, but only .md and .mdc files are read"
            continue
        templates = [each for each in paths if foreign.is_template(each)]
        readable = [each for each in paths if is_memory(each) and each not in templates]
        survey.found.append(Found(path, "records", readable))
        unread = (in_another_format(each, path, "") for each in paths if not is_memory(each))
        for omission in filter(None, unread):
            survey.left_out[omission.path] = omission.cause
            survey.never_read.add(omission.path)
        survey.left_out |= dict.fromkeys(templates, "a template")
        within = (each for each in documents if each.startswith(f"{path}/") and is_memory(each))
        others = dict(filter(None, (foreign.folder_of_others(files, each) for each in within)))
        survey.left_out |= others
        survey.exclude += [*filter(is_memory, templates), *(f"{each}/" for each in sorted(others))]


def _follow_links(files: WorkingFiles, survey: Survey) -> None:
    """Sync follows no symbolic link, so the target of one becomes a source itself."""
    sources = ["memory", *(each.path for each in survey.found)]
    behind = [
        f"{link.removesuffix(head)}{name}"
        for link in files.links
        for name in _AGENT_FOLDERS
        if f"/{link}".endswith(f"/{(head := name.partition('/')[0])}")
    ]
    for link in sorted({*filter(may_lead_to_memory, files.links), *behind}):
        agent_file = agent_files.recognise(link) or agent_files.recognise(f"{link}/a.md")
        is_in_source = any(f"{link}/".startswith(f"{each}/") for each in sources)
        if not (agent_file or is_in_source) or foreign.folder_of_others(files, link):
            continue
        target = files.resolve(link)
        if target is None:
            if link in files.links:
                survey.left_out[link] = "a symbolic link to something that git does not have"
        elif inside(sources)(target) or any(f"{target}/".startswith(f"{s}/") for s in sources):
            survey.left_out[link] = f"one memory with {target}"
        elif paths := sorted(filter(inside([target]), files.files)):
            tool = agent_file.tool if agent_file and not agent_file.is_instruction else None
            survey.found.append(Found(target, "linked", paths, tool))
            survey.left_out[link] = f"a symbolic link; its target, {target}, is read instead"
            sources.append(target)
        elif link in files.links:
            survey.left_out[link] = f"a symbolic link to {target}, which is not Markdown"


def _drop_unusable(files: WorkingFiles, survey: Survey) -> None:
    vendored = foreign.marked_vendored(files, [f.files[0] for f in survey.found if f.files])
    for each in list(survey.found):
        if each.files and each.files[0] in vendored:
            why = "vendored, says .gitattributes"
        elif not _can_be_listed(each.path):
            why = "`sources` cannot hold such a name"
        else:
            continue
        survey.found.remove(each)
        survey.left_out[each.path] = why


def _can_be_listed(path: str) -> bool:
    is_plain = path.isprintable() and not {"*", "\\"} & set(path) and not path.startswith("~")
    return is_plain and posixpath.normpath(path.strip()) == path
