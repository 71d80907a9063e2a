"""Gathers the rules of a repository's instruction files, each one once."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from jarvis_core.project import USUAL_BRANCHES
from jarvis_sync.adopting import command_globs, implied, wording
from jarvis_sync.adopting.command_globs import Command
from jarvis_sync.adopting.implied import Guards, Surroundings
from jarvis_sync.adopting.path_globs import Tree
from jarvis_sync.adopting.statements import statements
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import survey
from jarvis_sync.onboarding.working_files import WorkingFiles
from jarvis_sync.reading import agent_files, memory_file
from jarvis_sync.reading.keys import GUARDS
from jarvis_sync.reading.markdown import Page
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import Problem, RejectedError
from jarvis_sync.writing.working_memories import WorkingMemories

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Document

ID_KEY, ORIGIN_KEY = "adopted_id", "adopted_from"


class Offer(NamedTuple):
    id: str
    path: str
    line: int
    text: str
    guards: Guards
    scope: list[str]  # globs of the files that it is about; none for the whole repository


class Offers(NamedTuple):
    open: list[Offer]  # those with guards first
    taken: dict[str, str]  # the memory file that each id became
    unread: list[Problem]


def gather(repo: Repository) -> Offers:
    with repo.blobs() as blob:
        files = WorkingFiles(repo, blob)
        documents, unread = _instructions(repo, files)
        linked = _linked(files)
    pages = {path: Page(each["body"], each["body_line"]) for path, each in documents.items()}
    scopes = {path: _scope(each) for path, each in documents.items()}
    folders = {path: file.scope for path in documents if (file := agent_files.recognise(path))}
    for path, folder in linked.items():
        folders[path], scopes[path] = folder, [f"{folder}/**"] if folder else []
    branches = repo.git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes").split()
    around = Surroundings(Tree(files.files, files.folders), trunk=_trunk(repo), branches=branches)
    taken, in_force = _adopted(repo)
    found = in_pages(pages, scopes, folders, around)
    return Offers(_once_each(found, taken, in_force), taken, unread)


def in_pages(
    pages: dict[str, Page],
    scopes: dict[str, list[str]],
    folders: dict[str, str],
    around: Surroundings,
) -> Iterator[Offer]:
    """Every rule, with its repeats. `folders` has the folder at which each page's paths start."""
    for_everyone = (page for path, page in pages.items() if not scopes.get(path))
    around = around._replace(
        programs={command[0] for page in pages.values() for command in _examples(page)},
        shown={command for page in for_everyone for command in _shown(page)},
    )
    for path, page in pages.items():
        scope = scopes.get(path, [])
        here = around._replace(folder=folders.get(path, ""), is_scoped=bool(scope))
        yield from _offers(path, page, scope, here)


def _linked(files: WorkingFiles) -> dict[str, str]:
    """A file that an instruction file links to speaks of the link's folder, the topmost of them."""
    folders = {}
    for link in sorted(files.links, key=lambda link: -link.count("/")):
        file = agent_files.recognise(link)
        if file and file.is_instruction and (target := files.resolve(link)):
            own = agent_files.recognise(target)
            folders[target] = min(file.scope, own.scope if own else file.scope, key=len)
    return folders


def _instructions(
    repo: Repository, files: WorkingFiles
) -> tuple[dict[str, Document], list[Problem]]:
    """The live instruction and rule files, those for the whole repository first."""
    project_file = repo.project_file_if_any(or_last_good=True)
    paths = (
        path
        for source in survey.of(repo).found
        if source.kind in ("instructions", "rules", "linked")
        for path in source.files
        if memory_file.is_memory(path) and not (project_file and project_file.excludes(path))
    )
    documents, unread = {}, []
    for path in sorted(paths, key=lambda path: (not agent_files.is_instruction(path), path)):
        try:
            document = memory_file.read(path, files.read(path), Vocabulary()).document
        except RejectedError as error:
            unread.append(Problem(path, error.line, f"its rules are not offered: {error.message}"))
            continue
        # A file with guards of its own was written for Jarvis.
        if document["status"] == "active" and not document["guards"]:
            documents[path] = document
    ranked = sorted(documents, key=lambda path: (bool(_scope(documents[path])), path[0] == "."))
    return {path: documents[path] for path in ranked}, unread


def _scope(document: Document) -> list[str]:
    is_everything = {"*", "**", "**/*"} & set(document["paths"])
    return [] if is_everything else document["paths"]


def _examples(page: Page) -> Iterator[Command]:
    """The commands of the shell examples."""
    source = page.body.split("\n")
    for block in page.blocks:
        opening = source[block.line - page.first_line]
        if block.kind == "code" and re.search(r"[`~] *(?:bash|sh|shell|zsh|console)\b", opening):
            lines = (re.sub(r"(?:^|\s)#.*", "", line) for line in block.text.split("\n"))
            yield from filter(None, map(command_globs.words_of, lines))


def _shown(page: Page) -> Iterator[Command]:
    """The commands that a file shows outside its bans."""
    yield from _examples(page)
    for block in page.blocks:
        for sentence in wording.sentences(block.text) if block.is_text else ():
            allowed = re.split(r"(?i)\b(?:never|not|don.t)\b", sentence)[0]
            spans = (span[2] for span in wording.CODE_SPAN.finditer(allowed))
            yield from filter(None, map(command_globs.words_of, spans))


def _trunk(repo: Repository) -> str:
    if known := repo.ask("symbolic-ref", "-q", "refs/remotes/origin/HEAD"):
        return known.removeprefix("refs/remotes/origin/")
    return next((name for name in USUAL_BRANCHES if repo.commit(f"refs/heads/{name}")), "main")


def _offers(path: str, page: Page, scope: list[str], around: Surroundings) -> Iterator[Offer]:
    for statement in statements(page):
        guards = implied.guards(statement, around)
        is_rule = statement.ban or any(map(wording.is_rule, wording.sentences(statement.text)))
        # "You must:" says nothing without the list under it.
        if guards or (is_rule and not re.fullmatch(r"[^.`]{0,80}:", statement.whole)):
            # The same words name other files in another folder.
            place = around.folder if any(key.endswith("_paths") for key in guards) else ""
            id_ = hashlib.sha256(f"{place}\n{_gist(statement.whole)}".encode()).hexdigest()[:7]
            yield Offer(id_, path, statement.line, statement.whole, guards, scope)


def _gist(text: str) -> str:
    """What two copies of a rule share, whatever their markup and their word for "never"."""
    text = text.casefold().replace("’", "'")
    text = re.sub(r"^\W*(?:important|critical|note|warning|caution)\W+", "", text)
    text = re.sub(r"\b(?:you )?(?:must not|must never|do not|don'?ts?)\b", "never", text)
    return " ".join(re.findall(r"[\w*/+#-]*[\w*/+#]", text))


def _adopted(repo: Repository) -> tuple[dict[str, str], list[Guards]]:
    """From the working tree: the file of each id that was taken, and each rule's guards."""
    taken, guards = {}, []
    if repo.project_file_if_any(or_last_good=True):
        memories = WorkingMemories(repo)
        for path in memories.paths:
            may_count = re.search(
                rb"(?i)adopted_id|(?:deny|ask)[-_ ]?(?:comm|path)", memories.data(path)
            )
            if may_count and (document := memories.document(path)):
                if ID_KEY in document["extra"]:
                    taken[str(document["extra"][ID_KEY])] = path
                if document["tier"] == "hard":
                    guards.append(document["guards"])
    return taken, guards


def _once_each(
    found: Iterable[Offer], taken: dict[str, str], in_force: list[Guards]
) -> list[Offer]:
    """A rule that is said again, in the same words or with the same guards, is left out."""
    by_id: dict[str, Offer] = {}
    for offer in found:
        first = by_id.setdefault(offer.id, offer)
        if first.scope:
            by_id[offer.id] = first._replace(scope=list(dict.fromkeys(first.scope + offer.scope)))
    offers = [offer for offer in by_id.values() if offer.id not in taken]
    guarded = [offer for offer in offers if offer.guards]
    kept: list[Offer] = []
    # The widest guards come first, so that a narrower repeat is the one that is left out.
    for offer in sorted(guarded, key=lambda each: -_breadth(each.guards)):
        if not any(
            _covers(other, offer.guards) for other in (*in_force, *(o.guards for o in kept))
        ):
            kept.append(offer)
    return [offer for offer in guarded if offer in kept] + [o for o in offers if not o.guards]


def _breadth(guards: Guards) -> float:
    globs = sum(len(guards.get(key, ())) * (2 if key.startswith("deny") else 1) for key in GUARDS)
    branches = guards.get("on_branches")
    return globs - 1 / (1 + len(branches)) if branches else globs


def _covers(wider: Guards, guards: Guards) -> bool:
    def globs(of: Guards, *keys: str) -> set[str]:
        return {glob for key in keys for glob in of.get(key, ())}

    def is_within(key: str) -> bool:
        return key not in wider or (key in guards and globs(guards, key) <= globs(wider, key))

    return all(map(is_within, ("on_branches", "released_in"))) and all(
        globs(guards, f"deny_{on}") <= globs(wider, f"deny_{on}")
        and globs(guards, f"ask_{on}") <= globs(wider, f"deny_{on}", f"ask_{on}")
        for on in ("commands", "paths")
    )
