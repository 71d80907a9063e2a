"""The guards that a statement implies. A wrong guard is worse than none, so doubt gives none."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from jarvis_core.globs import flaw
from jarvis_sync.adopting import bans, command_globs, phrases, wording
from jarvis_sync.adopting.command_globs import Command
from jarvis_sync.adopting.path_globs import Tree
from jarvis_sync.adopting.phrases import Ban
from jarvis_sync.adopting.statements import Statement
from jarvis_sync.adopting.terms import CONSENT, in_some_cases
from jarvis_sync.adopting.wording import SPAN, Masked

Guards = dict[str, list[str]]

# An opening that limits a rule to some case: "When releasing, …", "In CI, …", "Windows: …".
_CASE = re.compile(
    r"(?i)(?:^|[:;—] )[\W\d]*(?:(?:if|when(?:ever)?|while|during|before|after|once|until|unless)\b"
    r"|(?:for|in|on|inside|within|outside|as|with|to)\b"
    r"(?! (?:this|the) (?:repo|project|codebase)| general| particular| ai\b| agents| claude"
    r"| safety| security| consistency| (?:keep|avoid|prevent|protect)\b))"
    r"|^\W*(?:prod|production|staging|ci|windows|macos|linux|sub-?agents?|reviewers?)\b"
    r"[\w ]*(?::|$)"
)
_EXCEPTION = re.compile(
    r"(?i)\b(?:unless|except|exceptions?\b(?<!no exceptions)|only (?:if|when|after|with)"
    r"|if you (?:must|have to)|last resort|other than|apart from)\b"
)
_ADVICE = re.compile(
    rf"(?i)\b(?:use|using|run|prefer|via|through|always|instead|try|do)\b[^.;—]*"
    rf"|{SPAN} (?:instead|is (?:fine|ok|allowed|safe))"
)
_ONLY_OLD_FILES = re.compile(
    r"(?i)\b(?:existing|applied|released|merged|committed|shipped)\b"
    r"|\b(?:add|create|write) (?:a )?new\b"
)
_FORCED = ("git", "push", "--force")
_ANY_FORCE = ("git push *--force*", "git push -f*", "git push * -f*")


class Surroundings(NamedTuple):
    """What else is known where a statement stands."""

    tree: Tree
    folder: str = ""  # its paths are relative to this
    is_scoped: bool = False  # it holds for only some of the repository
    programs: Collection[str] = ()  # those that the instructions' shell examples run
    shown: Collection[Command] = ()  # the commands that the instructions for everyone show
    trunk: str = "main"
    branches: Collection[str] = ()  # those of the remotes


def guards(statement: Statement, around: Surroundings) -> Guards:
    """Keyed as in frontmatter."""
    if len(statement.text) > wording.LONGEST:
        return {}
    masked = phrases.marked(_as_order(statement))
    is_for_a_case = any(_CASE.match(each) for each in statement.setting)
    found: list[Ban] = []
    earlier = ""
    for sentence in wording.sentences(masked.text):
        for offset, ban in bans.read(masked, sentence, earlier):
            is_limited = is_for_a_case or _CASE.search(sentence[:offset])
            found += in_some_cases([ban]) if is_limited else [ban]
        is_for_a_case = is_for_a_case or bool(_CASE.match(sentence))
        earlier += f" {sentence}"

    forbidden = {code for ban in found for code in ban.codes}
    advised = [
        words
        for advice in _ADVICE.findall(_without_bans(masked.text))
        for code in masked.spans(advice)
        if code not in forbidden and (words := command_globs.words_of(code))
    ]
    said = f"{masked.text} {statement.sequel}"
    is_lifted = _EXCEPTION.search(said) or CONSENT.search(said)
    result: Guards = {}
    branches = None
    for ban in found:
        if ban.may_be_remote and not all(name in around.branches for name in ban.branches):
            continue
        decision = "ask" if ban.needs_consent or is_lifted else "deny"
        if ban.act == "edit":
            parts = list(_of_paths(_placed(ban, statement), decision, masked, around))
        else:
            parts = list(_of_commands(ban, decision, advised, around))
        for part in parts:
            # One rule has one `on_branches`, so a guard for other branches cannot join it.
            own = part.pop("on_branches", list(ban.branches))
            branches = own if branches is None else branches
            for key, globs in part.items() if own == branches else ():
                result[key] = list(dict.fromkeys([*result.get(key, []), *globs]))
    result["on_branches"] = branches or []
    return {key: globs for key, globs in result.items() if globs}


def _as_order(statement: Statement) -> str:
    """ "Never run" above the item "`x`" gives "Never run `x`"."""
    text = re.sub(r"^[^\w`.*-]+", "", statement.text)
    if not statement.ban or wording.is_ban(wording.sentences(text)[0]):
        return statement.text
    first = Masked(wording.sentences(text)[0]).text
    if re.match(r"(?i)no\b", text) or re.search(
        rf"(?i){SPAN},? (?:instead|rather|not)\b", first[:40]
    ):
        # Under "Don't", "Use `a` instead of `b`" may ban either.
        return text if text[:2].lower() == "no" else ""
    label = wording.forbidding(statement.ban)
    act, terms = (label["act"] or "", label["terms"] or "") if label else ("", "")
    if terms and not CONSENT.search(terms):
        return ""
    if re.search(r"(?i)\b(?:files|paths)\b", statement.ban) and not act:
        return ""  # perhaps they must not be read, or committed
    if re.search(r"(?i)\b(?:commands|operations)\b", statement.ban):
        act = "run" if text.startswith("`") else ""
    verb = "" if act.lower() == "do" else act
    return f"Never {verb} {text}" + (f". Not{terms}." if terms else "")


def _without_bans(text: str) -> str:
    return re.sub(r"(?i)\b(?:never|not|don't|avoid)\b[^.;—,]*", "", text)


def _placed(ban: Ban, statement: Statement) -> Ban:
    """In a list that shows a tree, the item `api/` under `lib/` is `lib/api/`."""
    parent = re.match(r"`([\w./-]+/)`", "".join(statement.setting[-1:]))
    if not parent:
        return ban
    codes = (code if "/" in code.strip("/") else f"{parent[1]}{code}" for code in ban.codes)
    return ban._replace(codes=list(codes))


def _of_paths(ban: Ban, decision: str, masked: Masked, around: Surroundings) -> Iterator[Guards]:
    if ban.is_prose:
        globs = around.tree.migrations(around.folder)
        yield {f"{decision}_paths": globs, "released_in": [around.trunk] if globs else []}
    is_folder = bool(re.search(r"(?i)\b(?:folders?|director|dirs?\b|under|inside)", ban.words))
    for code in ban.codes:
        if glob := around.tree.glob(code, around.folder, is_folder=is_folder):
            # New migrations are written into the very folder whose old ones must not change.
            is_kept = _ONLY_OLD_FILES.search(ban.words) or (
                "migrat" in glob.lower() and _ONLY_OLD_FILES.search(masked.text)
            )
            yield {f"{decision}_paths": [glob], "released_in": [around.trunk] if is_kept else []}


def _of_commands(
    ban: Ban, decision: str, advised: list[Command], around: Surroundings
) -> Iterator[Guards]:
    for code in ban.codes:
        for command in command_globs.commands(code, is_run=ban.act == "run", shown=around.programs):
            if around.is_scoped:
                # A command guard holds in the whole repository, where this may be the usual thing.
                if any(each[: len(command)] == command for each in around.shown):
                    continue
                decision = "ask"
            part: Guards = {}
            pushed = re.fullmatch(r"git push((?: -\S+)*) origin (main|master)", " ".join(command))
            if pushed:
                command, part["on_branches"] = ("git", "push", *pushed[1].split()), [pushed[2]]
            globs, part["except_commands"] = _narrowed(command, ban, advised, around)
            if command == _FORCED and ban.is_prose:
                may_lease = any("--force-with-lease" in each for each in advised)
                globs = [*(globs if may_lease else _ANY_FORCE), "git push * +*"]
            if not any(flaw(glob, of_paths=False) for glob in globs + part["except_commands"]):
                yield {f"{decision}_commands": globs, **part}


def _narrowed(
    command: Command, ban: Ban, advised: list[Command], around: Surroundings
) -> tuple[list[str], list[str]]:
    """The globs for a command, and the exceptions that let the advised commands pass."""
    is_direct = re.search(r"(?i)\b(?:directly|bare|raw|plain)\b", ban.words)
    wrapped = (each for each in around.shown if command[0] in each[1:] and "=" not in each[0])
    elsewhere = sorted(wrapped) if is_direct else []
    runners = [command_globs.runner_of(command, each) for each in (*advised, *elsewhere)]
    excepted = [*filter(None, runners), *command_globs.harmless_forms(command)]
    longer = [each for each in advised if command_globs.includes(each, command)]
    # "Never run `pytest`, run `pytest tests/unit`" forbids it only without arguments.
    exact = any(e[: len(command)] == command and e[len(command)][0] != "-" for e in longer) or (
        bool(re.search(r"(?i)\b(?:bare|full|entire|whole|alone)\b", ban.words)) and not any(runners)
    )
    for each in longer:
        if not (exact and each[: len(command)] == command):
            excepted += command_globs.globs(each)
    return command_globs.globs(command, exact=exact), list(dict.fromkeys(excepted))
