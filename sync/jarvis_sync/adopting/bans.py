"""Reads what a sentence forbids: running or using some commands, or editing some files.

The grammar is small on purpose. What it does not know gives no ban, and so no guard.
"""

import re
from collections.abc import Iterator

from jarvis_sync.adopting import command_globs, terms, wording
from jarvis_sync.adopting.phrases import ASIDE, LIST, OBJECTS, OR, SUBJECT, Act, Ban
from jarvis_sync.adopting.programs import MANAGERS, PROGRAMS
from jarvis_sync.adopting.wording import SPAN, Masked

_ADVERBS = r"(?:(?:ever|manually|directly|hand|(?:try|attempt) to)[ -])*"
_VERB = rf"{_ADVERBS}(?:force[ -])?[a-z]+"
_VERBS = re.compile(rf"(?i){_VERB}(?:{OR}{_VERB})*")
# Of several verbs with one object, the first here decides what the object is.
_ACTS: dict[Act, str] = {
    "edit": r"edit(?:ing)?|modify(?:ing)?|chang(?:e|ing)|touch(?:ing)?|alter|update|overwrite",
    "run": r"run|running|execute|executing",
    "use": r"use|using|call|calling|invoke|invoking|pass|passing|do",
}
_GIT_VERBS = {
    "git push --force": r"force[ -]?push(?:es|ing)?",
    "git push": r"push(?:es|ing)?",
    "git commit": r"commit(?:s|ting)?",
    "git commit --amend": r"amend(?:ing)?",
}
_GIT_OBJECT = re.compile(
    r"(?i)^(?: (?:your |any )?(?:changes|code|commits|anything|work)\b)?"
    r"(?: to (?:the |any |a )?(?:remote|origin)\b(?!/))?(?: (?:PRs?|pull requests?)\b)?"
)
_REWORDED = {
    r"(?:use|do|perform) (?:a )?(?=force[ -]push)|git (?=push|commit)": "",
    r"(?:(?:use|do|perform) )?any (?:(?:kind|form|sort) of )?(?=force[ -]push)": "",
    r"(?:write|(?:make )?(?:manual |direct )?(?:changes|edits)) (?:to|in)\b": "edit",
    rf"(?={SPAN})": "use ",
}
_NO_HOOKS = re.compile(
    r"(?i)(?:skip|bypass)(?:ping|ing)? (?:the )?(?:git|pre-commit|pre-push|commit) hooks?"
    rf"(?: (?:with|via|using) {SPAN})?"
)
_NO_CHECKS = re.compile(
    r"(?i)(?:skip|bypass)(?: [\w-]+){0,3} (?:with |via |using |(?P<aside>\())"
    rf"(?P<how>{SPAN})(?(aside)[^()]*\))"
)
# A ban that no guard can hold, before one that may: "commit secrets or " in "Never …".
_OTHER_BAN = re.compile(
    rf"(?i)(?!forget|assume|expect|hesitate|worry|think)[a-z-]+(?: (?:[a-z-]+|{SPAN})){{1,2}}?"
    rf"(?P<joint>,? or |, )(?!\w+ing\b)(?=[a-z])"
)
_PASSIVE = re.compile(
    rf"(?i){ASIDE}?(?: (?:is|are) (?:auto-?)?generated(?: by {SPAN})?,? and)? "
    rf"(?:(?:(?:must|should|may) (?:not|never) be|(?:is|are) (?:not|never) to be) {_ADVERBS}"
    r"(?:(?P<edit>edited|modified|changed|touched)|(?P<run>run|executed)|used)"
    r"|(?:is|are) (?:strictly )?"
    r"(?:forbidden|prohibited|banned|(?:not|never) (?:allowed|permitted)))"
)
_DOING_IS_BANNED = re.compile(
    r"(?i)\W*(?P<doing>[a-z-]+ing .*) is (?:strictly )?"
    r"(?:forbidden|prohibited|banned|(?:not|never) (?:allowed|permitted))[.!]?"
)
_OLD = r"(?:already[ -])?(?:existing|applied|released|merged|shipped|deployed|old|past|shared)"
_MIGRATIONS = r"(?: \w+)? migration(?: files?|s)?"
_OLD_MIGRATIONS = re.compile(
    rf"(?i)(?: an?| any| the)?(?: {_OLD}(?:{OR}{_OLD})*{_MIGRATIONS}|{_MIGRATIONS} "
    rf"(?:that|once|after)(?: it| they)?"
    rf"(?: ha(?:s|ve)| is| are| was| were)?(?: already)?(?: been)? (?:{_OLD}|r[au]n))"
)
_PRONOUN = re.compile(r"(?i)^ (?:it|them|(?:this|these|those)(?: files?| folders?)?)\b")
_ASK_FIRST = re.compile(
    r"(?i)(?:^\W*|: )(?:always )?ask (?:(?:\w+ ){0,2}before |first: (?:before )?)"
)
_NO = re.compile(r"(?i)(?:^\W*|: )no (?:direct |manual )?")
_RATHER = re.compile(
    r"(?i)(?:^[^\w\ue000-\uf8ff]*|[:;—] ?)(?P<verb>(?:always |only |we )?(?:use|run) )?"
    rf"(?P<good>{SPAN})(?P<case>[\w ]{{0,40}}?)"
    r"(?:,? \(?(?:instead of|rather than)|(?:,| ?[—–-]| and|;) (?:not|never)| \((?:not|never)) "
)
_FOR_PACKAGES = re.compile(
    r"(?i)^ (?:for|to|as) (?:all |the |python )*(?:package|dependenc|install|manag|every)[\w ]*"
)


def read(masked: Masked, sentence: str, earlier: str) -> Iterator[tuple[int, Ban]]:
    """Each ban of a sentence, after its offset. `earlier` is the statement's text before it."""
    found: list[tuple[int, list[Ban]]] = []
    for order in wording.bans(sentence):
        before, rest = f"{earlier} {sentence[: order.start()]}".strip(), sentence[order.end() :]
        is_label = ":" in order[0] or rest.lower().startswith("do: ")
        rest = rest[len("do: ") :] if rest.lower().startswith("do: ") else rest
        found.append((order.start(), _after_order(masked, rest, before, is_list=is_label)))
    if asking := _ASK_FIRST.search(sentence):
        bans = _after_order(masked, sentence[asking.end() :], "")
        found.append((asking.start(), [ban._replace(needs_consent=True) for ban in bans]))
    if no := _NO.search(sentence):
        rest = sentence[no.end() :]
        # "No `npm` here" may be a fact, so a command needs advice after it.
        if not re.match(SPAN, rest) or re.search(r"(?i)\buse\b", rest):
            found.append((no.start(), _after_order(masked, rest, earlier)))
    if (subject := SUBJECT.match(sentence)) and (verb := _PASSIVE.match(sentence, subject.end())):
        act: Act = "edit" if verb["edit"] else "run" if verb["run"] else "use"
        ban = Ban.of(act, masked, subject["code"])
        found.append((0, terms.applied(masked, [ban], sentence[verb.end() :])))
    if said := _DOING_IS_BANNED.fullmatch(sentence):
        found.append((0, _after_order(masked, said["doing"], "")))
    if rather := _RATHER.search(sentence):
        found.append((rather.start(), _rather_than(masked, sentence, rather)))
    return ((offset, ban) for offset, bans in found for ban in bans)


def _rather_than(masked: Masked, sentence: str, order: re.Match[str]) -> list[Ban]:
    """For "Use `pnpm`, not `npm`". Among package managers, "for dependencies" is no condition."""
    objects = OBJECTS.match(sentence, order.end())
    good = command_globs.words_of(masked.spans(order["good"])[0])
    if not (objects and good and (good[0] in PROGRAMS or good[1:] or "/" in good[0])):
        return []
    ban, case, rest = Ban.of("use", masked, objects[0]), order["case"], sentence[objects.end() :]
    if {good[0], *(code.partition(" ")[0] for code in ban.codes)} <= MANAGERS:
        case, rest = _FOR_PACKAGES.sub("", case), _FOR_PACKAGES.sub("", rest)
    elif not order["verb"]:
        return []
    return terms.applied(masked, [ban], rest) if case.strip() in ("", "only") else []


def _after_order(masked: Masked, text: str, before: str, *, is_list: bool = False) -> list[Ban]:
    """Reads "run `a` or edit `b` by hand". After a label such as "Never:", commas part the bans."""
    found: list[Ban] = []
    rest = ""
    while True:
        step = _verb_phrase(masked, text, "" if found else before)
        other = _OTHER_BAN.match(text)
        if step and not (other and step[0][0].is_prose and not re.match(OR, step[1])):
            found, rest = found + step[0], step[1]
            joint = re.match(rf"(?i){terms.IDLE}(?P<joint>{OR})", rest)
        elif other and not terms.CONDITION.search(other[0]):
            joint = other
        else:
            found, rest = (found + step[0], step[1]) if step else (found, rest)
            break
        if not joint:
            break
        text = joint.string[joint.end() :]
        # After a comma alone comes advice: "never run `a`, run `b`".
        is_advice = re.match(r"(?i)use|run|edit", text) or not re.match(r"[^.;—]*\bn?or\b", text)
        if joint["joint"] == ", " and ("instead" in text or (is_advice and not is_list)):
            break
    return [
        ban._replace(needs_consent=True) if _is_bare(ban) else ban
        for ban in terms.applied(masked, found, rest)
        if not _is_bare(ban) or _is_whole(ban, before, rest)
    ]


def _is_bare(ban: Ban) -> bool:
    """A bare "never commit" only asks, since a misreading of it would stop all work."""
    return ban.is_prose and not (ban.branches or all(" --" in code for code in ban.codes))


def _is_whole(ban: Ban, before: str, after: str) -> bool:
    """Its object may stand apart, as in "`.env`: never commit" and "Never commit: secrets"."""
    if re.match(r" ?[:(]", after):
        return False
    has_words = re.search(r"\w", before.rpartition(":")[2])
    return not re.search(SPAN, before) and (ban.needs_consent or not has_words)


def _verb_phrase(masked: Masked, text: str, before: str) -> tuple[list[Ban], str] | None:
    """The bans of one verb, or of several with one object, and the text after them."""
    hooks = _NO_CHECKS.match(text)
    if not (hooks and masked.spans(hooks["how"]) == ["--no-verify"]):
        hooks = _NO_HOOKS.match(text)
    if hooks:
        return [Ban("run", ["--no-verify"])], text[hooks.end() :]
    for pattern, plainer in _REWORDED.items():
        text = re.sub(f"(?i)^(?:{pattern})", plainer, text)
    if not (verbs := _VERBS.match(text)):
        return None
    named = [re.sub(f"^{_ADVERBS}", "", verb) for verb in re.split(OR, verbs[0].lower())]

    def is_named(pattern: str) -> bool:
        return any(re.fullmatch(pattern, verb) for verb in named)

    rest = text[verbs.end() :]
    if act := next((act for act, pattern in _ACTS.items() if is_named(pattern)), None):
        # In "never use, run `b`" the list of verbs has swallowed the advice.
        if (objects := OBJECTS.match(rest)) and not re.search(r", \w+$", verbs[0]):
            return [Ban.of(act, masked, objects[0])], rest[objects.end() :]
        if act == "edit" and (old := _OLD_MIGRATIONS.match(rest)):
            return [Ban(act, [], old[0], is_prose=True)], rest[old.end() :]
        if act == "edit" and (subject := _subject(before)):
            return [Ban.of(act, masked, subject)], _PRONOUN.sub("", rest)
    elif commands := [command for command, pattern in _GIT_VERBS.items() if is_named(pattern)]:
        return [Ban("run", commands, is_prose=True)], _GIT_OBJECT.sub("", rest)
    return None


def _subject(before: str) -> str | None:
    """What "it" is in "`gen/` is generated from `api.yaml`. Do not edit it"."""
    if not (subject := SUBJECT.match(before)):
        return None
    between = re.sub(ASIDE, "", before[subject.end() :])
    others = re.sub(rf"(?i)\b(?:from|by|via|with|using|run) (?:the |running )?{LIST}", "", between)
    is_output = re.search(r"(?i)generated|vendored|output|managed|built|compiled|read-only", before)
    is_partly = re.search(r"(?i)\b(?:contains?|has|have|holds|generates|some|its)\b", between)
    is_about_it = (is_output and not is_partly) or not re.search(r"\w", between)
    return subject["code"] if is_about_it and not re.search(SPAN, others) else None
