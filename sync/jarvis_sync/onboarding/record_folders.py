"""Finds decision records, by what they and their folders are called and by what they say."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from jarvis_sync.onboarding import foreign
from jarvis_sync.publishing.left_out import OTHER_FORMATS
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.problems import RejectedError

_ENDINGS = (".md", *OTHER_FORMATS)
_SAMPLE = 6  # documents read in a folder, before it is taken to hold no records
_DECISIONS = r"decisions?|d[eé]cisions|decisiones|decis[oõ]es|decisioni|entscheidungen|beslissingen"
_FOLDER = re.compile(
    rf"(?i)[._]?(?:[\w-]+[-_ ])?(?:m?adrs?|(?:{_DECISIONS})(?:[-_ ]?(?:records?|logs?))?)"
)
_LOG_FILE = re.compile(
    r"(?i)adrs?|(?:(?:architect\w+|design|tech\w*|key)[-_ ])?decision(?:s|s?[-_ ]?(?:log|records))"
)
_RECORD_FILE = re.compile(
    r"(?i)^(?:(?:[a-z]+[-_ ]){0,2}m?adr|decision)[-_ ]?(?:[a-z]{1,5}[-_])?\d|^\d+[-_ ]adr\b"
)
_NUMBERED = re.compile(r"(?i)(?:[a-z]{1,10}[-_ ]?){0,3}\d{1,14}(?!\d)")
_DATED = re.compile(r"(?:19|20)\d\d-?[01]\d-?[0-3]\d")
_FRONT_PAGE = re.compile(r"(?i)_?(?:readme|index|toc|summary|agents|claude|gemini|memory)")

# These fit Markdown, reStructuredText and AsciiDoc alike. Starting at "\n" is many times
# quicker than at "^", so `_text` puts one first.
_LABEL = r"(?im)\n[#=*_|:>\-\d. \t]{{0,12}}+(?:{})[*_ \t]{{0,4}}(?:[:|]|\r?$)"
_STATUS = re.compile(_LABEL.format("status|state|estado|statut|stato|статус|状态|ステータス"))
_DECISION = re.compile(
    _LABEL.format(
        "decisions?|decision outcome|d[eé]cisi[oó]n|decisão|decisione|entscheidung"
        "|решение|决策|决定|決定"
    )
)
_WEIGHING = re.compile(
    _LABEL.format(
        "consequences|considered options|options considered|alternatives(?: considered)?|drawbacks"
        "|rationale(?: and alternatives)?|decision drivers|context and problem statement|motivation"
        "|consecuencias|conséquences|konsequenzen|consequências"
    )
)
_TITLE = re.compile(r"(?i)\n(?:[#=] *|title: *\W?)(?:\w+-)?(?:ADR\b|architect\w+ decision record)")
_BLANK_DATE = re.compile(r"\n\W{0,4}[Dd]ate\W{1,5}(?:DATE\b|YYYY|yyyy)")  # a form to fill in
_STATUS_WORD = re.compile(
    r"(?i)\W*(?:accepted|approved|super[sc]eded|rejected|proposed|implement(?:ed|able)|withdrawn)"
)


class Records(NamedTuple):
    sources: dict[str, list[str]]  # a folder or a file, and the documents in it
    doubted: list[str]  # folders that are named for records, and seem to hold none


def is_document(path: str) -> bool:
    return path.lower().endswith(_ENDINGS)


def is_named_for_records(path: str) -> bool:
    """Whether a file's path alone suggests a record."""
    return bool(_named_folder(path) or _RECORD_FILE.search(_stem(path)))


def find(documents: Iterable[str], read: Callable[[str], bytes]) -> Records:
    ordered = sorted(documents)
    named: defaultdict[str, list[str]] = defaultdict(list)
    unnamed: defaultdict[str, list[str]] = defaultdict(list)
    for path in ordered:
        if _FRONT_PAGE.fullmatch(_stem(_entry(path))) or foreign.is_template(_entry(path)):
            continue
        if folder := _named_folder(path):
            named[folder].append(path)
        else:
            unnamed[_entry(path).rpartition("/")[0]].append(path)

    def below(folder: str) -> list[str]:
        return ordered[bisect_left(ordered, f"{folder}/") : bisect_left(ordered, f"{folder}0")]

    def is_record(path: str) -> bool:
        return _evidence(path, _text(read(path))) is not None

    sources, doubted = {}, []
    for folder, paths in named.items():
        if any(map(_has_number, paths)) or any(_hints(_text(read(p))) for p in _sample(paths)):
            sources[folder] = below(folder)
        else:
            doubted.append(folder)
    for folder, paths in unnamed.items():
        if any(folder == each or folder.startswith(f"{each}/") for each in sources):
            continue
        likely = [
            p for p in paths if _RECORD_FILE.search(_stem(p)) or _LOG_FILE.fullmatch(_stem(p))
        ]
        if not (likely or any(map(is_record, _sample(paths)))):
            continue
        evidence = {path: _evidence(path, _text(read(path))) for path in paths}
        records = [path for path in paths if evidence[path]]
        is_series = len(records) > 1 or any(
            _has_number(p) or evidence[p] == "sure" for p in records
        )
        entries = {_entry(path) for path in below(folder)} if folder else ()
        others = [each for each in entries if not _FRONT_PAGE.fullmatch(_stem(each))]
        # The root and a folder of mostly other pages would bring in much that is no record.
        if (
            folder
            and len(records) * 2 > len(others)
            and is_series
            and any(map(_is_one_record, records))
        ):
            sources = {k: v for k, v in sources.items() if not k.startswith(f"{folder}/")}
            sources[folder] = below(folder)
        else:
            sources |= {path: [path] for path in records if evidence[path] == "sure"}
    return Records(dict(sorted(sources.items())), doubted)


def _evidence(path: str, text: str) -> Literal["sure", "likely"] | None:
    """A sure record is one by itself. A likely one counts among others of its kind."""
    stem = _stem(_entry(path))
    if _RECORD_FILE.search(stem):
        return "sure"
    status, decides = _STATUS.search(text), _DECISION.search(text)
    if not _is_one_record(path):  # `docs/adr.md` may only tell how to write one
        is_log = "decision" in stem.lower() or len(_STATUS.findall(text)) > 1
        return "sure" if is_log and path.endswith(".md") else None
    if not _has_number(path) and (not (status or decides) or _BLANK_DATE.search(text)):
        return None
    weighed = len({found.strip("#=*_:| \r\n").lower() for found in _WEIGHING.findall(text)})
    is_judged = bool(status and _STATUS_WORD.match(text, status.end()))
    if (status and _TITLE.search(text[:1000])) or (is_judged and decides):
        return "sure"
    if _has_number(path) and not _DATED.search(stem):
        return "likely" if is_judged or weighed + bool(decides) + bool(status) > 1 else None
    return "likely" if decides and (status or weighed) else None


def _is_one_record(path: str) -> bool:
    """False for a log, which holds all of a project's decisions."""
    return not _LOG_FILE.fullmatch(_stem(path))


def _hints(text: str) -> bool:
    """In a folder that is named for records, a little is enough."""
    said = re.search(r"(?i)\bwe (?:decided|chose|will|use|agreed|adopt)|\bdecided\b", text)
    return bool(said or any(each.search(text) for each in (_STATUS, _DECISION, _WEIGHING, _TITLE)))


def _text(data: bytes) -> str:
    """Without fenced code, in which a guide to writing records shows one."""
    try:
        return re.sub(r"(?s)\n(```+|~~~+).*?(?:\n\1|\Z)", "", f"\n{decode(data)[0]}")
    except RejectedError:
        return ""


def _named_folder(path: str) -> str | None:
    """The outermost folder that is named for records."""
    names = path.split("/")[:-1]
    at = next((at for at, name in enumerate(names, 1) if _FOLDER.fullmatch(name)), None)
    return "/".join(names[:at]) if at else None


def _entry(path: str) -> str:
    """A record that is a folder, as in `keps/1234-name/README.md`, goes by the folder's name."""
    folder, _, name = path.rpartition("/")
    is_its_page = name.lower().startswith(("readme.", "index."))
    is_numbered = is_its_page and re.search(r"(?i)(?:^|/)(?:[a-z]+-)?\d+[-_][^/]+$", folder)
    return f"{folder}.md" if is_numbered else path


def _has_number(path: str) -> bool:
    return bool(_NUMBERED.match(_stem(_entry(path))))


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _sample(paths: list[str]) -> list[str]:
    return paths[:: -(-len(paths) // _SAMPLE)]
