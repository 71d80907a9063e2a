"""The lines of a function or class, found as `git log -L :name:file` finds them."""

import re
from pathlib import Path

from jarvis_sync.git.repository import GitError, Repository

# Git knows where a function starts in many languages, but only if an attribute names the language.
# A repository's own .gitattributes outranks this file.
_LANGUAGES = Path(__file__).with_name("languages.gitattributes")
# Git has no pattern for JavaScript. This one takes declarations, and the methods of a class.
_JAVASCRIPT = "\n".join(
    (
        r"!^[ \t]*(if|for|while|switch|catch|return|await|else|import)[^[:alnum:]_$]",
        r"^((export|declare|default|abstract|async|function|class|interface|type|enum|const|let"
        r"|var|namespace)[ *].*)$",
        r"^[ \t]*((async )?function[ *].*)$",
        r"^[ \t]+(([a-z]+ )*[#*]?[[:alpha:]_$][[:alnum:]_$]*(<.*>)?\(([^=;]*\).*\{)?)[ \t\r]*$",
    )
).replace(r"\t", "\t").replace(r"\r", "\r")  # fmt: skip
_NUMBER = re.compile(r"(?m)^[0-9a-f]{40,64} \d+ (\d+)")
_COMMENT = re.compile(rb"\s*(?:$|#|//|/\*|\*(?:/| |$)|-- )")
# A string that may run over lines, with its closing mark if it has one; a plain one; or a comment.
_QUOTED = re.compile(
    rb"""("{3}|'{3}|`).*?(\1|$)|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|\s(?:#|//) .*"""
)
_LABEL = re.compile(rb"\s*\w+:")  # such as `public:`
_CLOSER = re.compile(rb"\s*(?:[\])}{]|end\b)")


def lines_of(repo: Repository, commit: str, path: str, data: bytes, symbol: str) -> list[bytes]:
    """Empty if the file has no such symbol. "Cart.total" is the `total` that is in `Cart`."""
    lines = [line.rstrip() for line in data.split(b"\n")]
    names = re.split(r"\.|::|#", symbol.removesuffix("()"))
    if not all(names):
        return []
    words = [_word(path, name) for name in names]
    # In Go and C++, a method is declared outside its type.
    outside = rf"^\(func (\)\{{0,1\}}[^(=]*\b{'[):] *:*'.join(words)}\b".replace(":", r"\:")
    if len(names) > 1 and (found := _function(repo, commit, path, outside, 0)):
        return lines[slice(*_extent(lines, *found))]
    start, end = 0, len(lines)
    for depth, (name, word) in enumerate(zip(names, words, strict=True)):
        # The name comes before any parameter, but after the receiver of a method in Go.
        pattern = rf"^\(func ([^)]*)\)\{{0,1\}}[^(=]*\b{word}\b"
        found = _function(repo, commit, path, pattern, start + bool(depth))
        if not (found := found or _definition(lines, name, start, end)):
            return []
        start, end = _extent(lines, *found)
    return lines[start:end]


def _word(path: str, name: str) -> str:
    """The name as a basic regular expression. A heading may be spelt as in a link's fragment."""
    word = re.sub(r"[][.*^$\\:]", r"\\\g<0>", name)
    if path.endswith((".md", ".mdx")):
        word = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", word)
        return word.replace("-", "[- ]")
    return word


def _function(
    repo: Repository, commit: str, path: str, pattern: str, skipped: int
) -> tuple[int, int] | None:
    """The range of the first function, after `skipped` lines, whose opening line matches."""
    after = ["-L", f"{skipped},{skipped}"] if skipped else []
    try:
        blamed = repo.git(
            *("-c", f"core.attributesFile={_LANGUAGES}", "-c", "blame.ignoreRevsFile="),
            *("-c", f"diff.jarvis-javascript.xfuncname={_JAVASCRIPT}"),
            *("blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file"),
            *(*after, "-L", f":{pattern}", f"{commit}^!", "--", path),
        )
    except GitError as error:
        if "-L parameter" in error.message or "has only" in error.message:
            return None
        raise
    numbers = [int(each) for each in _NUMBER.findall(blamed) if int(each) > skipped]
    return (min(numbers) - 1, max(numbers)) if numbers else None


def _definition(lines: list[bytes], name: str, start: int, end: int) -> tuple[int, int] | None:
    """A constant or a key, which is no function to git."""
    word = re.escape(name.encode())
    assigned = re.compile(rb"\s*(?:[\w#<>\[\]]+ +){0,4}[\"']?%s[\"']?\s*(?::|=(?!=))" % word)
    return next(((n, n + 1) for n in range(start, end) if assigned.match(lines[n])), None)


def _extent(lines: list[bytes], start: int, end: int) -> tuple[int, int]:
    """Git ends a function where the next begins. That leaves out a class's methods, and takes in
    whatever stands between two functions, so indentation corrects it.
    """
    depth = _indent(lines[start])
    if lines[start].startswith(b"#") and not lines[start].startswith(b"#define"):  # a heading
        return start, next(n for n in range(end, start, -1) if lines[n - 1])
    last, quote = start, _open_quote(lines[start], None)
    for number in range(start + 1, len(lines)):
        line = lines[number]
        is_closer = _indent(line) == depth and _CLOSER.match(line)
        is_label = number < end and _LABEL.fullmatch(line)
        if not quote and (is_label or _COMMENT.match(line)):
            continue
        if not (quote or _indent(line) > depth or is_closer):
            break
        last = number
        if is_closer and not quote and line.strip() in (b"}", b"};"):
            break
        quote = _open_quote(line, quote)
    return _with_decorators(lines, start), last + 1


def _with_decorators(lines: list[bytes], start: int) -> int:
    """Where the decorators above a function begin. One may take several lines."""
    depth = _indent(lines[start])
    for number in range(start - 1, -1, -1):
        line = lines[number]
        if _indent(line) == depth and line.lstrip().startswith((b"@", b"#[")):
            start = number
        elif number == start - 1:
            if not (_indent(line) == depth and line.endswith((b")", b"]")) and _CLOSER.match(line)):
                break
        elif _indent(line) <= depth:
            break
    return start


def _open_quote(line: bytes, quote: bytes | None) -> bytes | None:
    """The mark of the string that is open after a line. Its lines may have any indentation."""
    if not quote and _COMMENT.match(line):
        return None
    return next(
        (each[1] for each in _QUOTED.finditer((quote or b"") + line) if each[2] == b""), None
    )


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
