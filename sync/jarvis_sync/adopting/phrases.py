"""The parts of a ban that name something: a list of commands or paths, with the words around it."""

import re
from typing import Literal, NamedTuple

from jarvis_sync.adopting.programs import MANAGERS, PROGRAMS, SUBCOMMANDS
from jarvis_sync.adopting.wording import SPAN, Masked

Act = Literal["run", "use", "edit"]

OR = r"(?:,? (?:or|nor) |, | ?/ ?)"
ASIDE = r"(?: \((?:[^()]|\([^()]*\))*\))"
NOUN = (
    r"(?: (?:commands?|flags?|options?|scripts?|files?|folders?|director(?:y|ies)|dirs?|syntax)\b)?"
)
FILLER = (
    r"(?:(?:the|a|an|any|all|either|raw|bare|plain|full|entire|whole|root|top-level|existing"
    r"|applied|released|merged|committed|shipped|already|(?:auto-?)?generated|vendored|compiled"
    r"|built|build|lock|(?:destructive|dangerous|interactive) (?:git )?(?:commands?|operations?)"
    r"|(?:commands?|flags?|files?|folders?|director(?:y|ies)|code|anything|contents?|migrations?"
    r"|lockfiles?|output|artifacts|everything)(?: (?:in|under|inside|within|of|matching))?"
    r"|(?<=generated )(?:\w+ ){1,3}under"
    r"|like|such as|these|following)[: -]+|\( ?(?:e\.g\.,? )?)*"
)
LIST = rf"{SPAN}{NOUN}(?:{ASIDE}?(?:{OR}(?:not )?|,? and ){FILLER}{SPAN}{NOUN})*"
OBJECTS = re.compile(rf"(?i):? ?{FILLER}{LIST}(?:,? etc\.?)?")
SUBJECT = re.compile(rf"(?i)[^\w\ue000-\uf8ff]*(?:[\w ]{{1,30}}: )?(?P<code>{FILLER}{LIST})\)?")

_ALSO_WORDS = {"make", "just", "go", "next", "task", "bundle"}
_UNMARKED_COMMAND = re.compile(
    rf"(?<![\w./-])(?:(?:{'|'.join(sorted(PROGRAMS - _ALSO_WORDS))}) (?:{'|'.join(SUBCOMMANDS)})\b"
    rf"(?: --?[a-zA-Z][\w-]*)*|{'|'.join(sorted(MANAGERS))}|npx|sudo|--no-verify)(?![\w/-]|\.\w)"
)
_UNMARKED_PATH = re.compile(
    r"(?<![^\s(])(?:(?:[\w.*-]+/)+(?:[\w*.-]*\.\w+|\*+)?(?![\w/])"
    r"|\.env[\w.*-]*(?<!\.)|[\w*-]*(?:\.[a-z]+)*\.(?:json|ya?ml|toml|lock|md|sum)\b(?![/-]))"
)


class Ban(NamedTuple):
    act: Act
    codes: list[str]
    words: str = ""  # those around the code, such as "the bare" and "folder"
    is_prose: bool = False  # said in words, as "force-push" and "an applied migration" are
    branches: tuple[str, ...] = ()
    may_be_remote: bool = False  # nothing says that `branches` are branches
    needs_consent: bool = False  # it is lifted when a person agrees

    @classmethod
    def of(cls, act: Act, masked: Masked, phrase: str) -> "Ban":
        """Code in a remark on one of the list's items is not forbidden."""
        return cls(act, masked.spans(re.sub(rf"({SPAN}{NOUN}){ASIDE}", r"\1", phrase)), phrase)


def marked(text: str) -> Masked:
    """Masks also the commands and paths that have no backticks, where they are beyond doubt."""
    masked = Masked(text)
    for pattern in (_UNMARKED_COMMAND, _UNMARKED_PATH):
        masked.text = pattern.sub(lambda found: masked.mask(found[0]), masked.text)
    return masked
