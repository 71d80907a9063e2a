"""Finds real credentials in text, and lets through the placeholders of documentation."""

import math
import re
from collections import Counter
from typing import NamedTuple


class _Shape(NamedTuple):
    name: str
    cues: tuple[str, ...]  # looking for these first is many times faster than the pattern
    pattern: re.Pattern[str]


def _shape(name: str, cues: str, pattern: str) -> _Shape:
    return _Shape(name, tuple(cues.split()), re.compile(pattern, re.ASCII))


_SHAPES = (
    _shape(
        "a private key",
        "private",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s>\"']|\\n){1,20}"
        r"(?:[\w-]{1,20}: [^\n]{1,80}\s{1,20}){0,3}([A-Za-z0-9+/]{32,80})",
    ),
    _shape("an AWS access key", "akia asia", r"\b(?:AKIA|ASIA)([A-Z0-9]{16})\b"),
    _shape("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"\bgh[pousr]_([A-Za-z0-9]{36,255})"),
    _shape("a GitHub token", "github_pat_", r"\bgithub_pat_(\w{50,255})"),
    _shape("a GitLab token", "glpat-", r"\bglpat-([\w-]{20,255})"),
    _shape("a Slack token", "xox", r"\bxox[abeprs]-(\d{6,20}-[\w-]{10,255})"),
    _shape("a Slack webhook", "hooks.slack", r"hooks\.slack\.com/services/T\w+/B\w+/(\w{20,60})"),
    _shape("a Stripe key", "k_live_", r"\b[sr]k_live_([A-Za-z0-9]{20,255})"),
    _shape("an API key", "sk-", r"\bsk-(?:[\w-]{1,100}?[-_])??([A-Za-z0-9]{24,255})"),
    _shape("an API key", "sk-ant- sk-proj-", r"\bsk-(?:ant|proj)-([\w-]{40,255})"),
    _shape("a Google API key", "aiza", r"\bAIza([\w-]{35})"),
    _shape("a Supabase key", "sb_secret_ sbp_", r"\b(?:sb_secret_|sbp_)([\w-]{24,255})"),
    _shape("an access token", "npm_ hf_", r"\b(?:npm|hf)_([A-Za-z0-9]{34,255})"),
    _shape("a PyPI token", "pypi-age", r"\bpypi-AgE([\w-]{50,255})"),
    _shape("a SendGrid key", "sg.", r"\bSG\.[\w-]{22}\.([\w-]{43})"),
    _shape("a signed token (JWT)", "eyj", r"(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.([\w-]{32,})"),
    _shape(
        "a password in an address",
        "@",
        r"://[^\s:/@]{0,100}:([^\s/@]{8,200})@(?!localhost\b|127\.|[\w.-]{0,60}\bexample\b)",
    ),
    _shape(
        "a password or key",
        "passw secret token apikey api_key api-key access_key",
        r"(?i:password|passwd|secret|token|api[_-]?key|(?:secret|access)_key)[\"'`*]{0,3}"
        r" {0,3}[:=][ \"'`*]{0,5}(?=[\w+/=-]{0,200}\d)([\w+/=-]{20,200}+)(?!\(|\.\w)",
    ),
)
_PLACEHOLDER = re.compile(
    r"example|sample|dummy|fake|your|change.?me|placeholder|redacted|passw|secret|xxxx|\*\*\*"
    r"|^[$<{%\[]|\.\.\.|…|deadbeef|not.?a?.?real|replace.?(?:me|this|with)|key.?here|foobar"
    r"|^SflKxwRJSMeKKF2QT4fw",  # the signature of the JWT that tutorials copy from jwt.io
    re.IGNORECASE,
)
# What people type for a made-up key: the next letter, digit or key.
_ROWS = ("abcdefghijklmnopqrstuvwxyz", "01234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")
_RUNS = {
    way[at : at + 3] for row in _ROWS for way in (row, row[::-1]) for at in range(len(row) - 2)
}


def find_credential(text: str) -> tuple[int, str] | None:
    """The line of the first credential and what sort it is; never the credential itself."""
    lowered = text.lower()
    for shape in _SHAPES:
        if any(map(lowered.__contains__, shape.cues)):
            for match in shape.pattern.finditer(text):
                if _looks_random(match[1]) and not text.startswith(("...", "…"), match.end()):
                    return text.count("\n", 0, match.start()) + 1, shape.name
    return None


def credential_in(value: object) -> str | None:
    """The sort of the first credential in a text, or in any text of nested lists and dicts."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(credential_in, items)), None)
    found = find_credential(value) if isinstance(value, str) else None
    return found[1] if found else None


def _looks_random(value: str) -> bool:
    if _PLACEHOLDER.search(value) or _is_words(value) or _is_counted_out(value):
        return False
    shares = [count / len(value) for count in Counter(value).values()]
    return -sum(share * math.log2(share) for share in shares) >= 2.8


def _is_words(value: str) -> bool:
    """Whether a value is a name such as `prod/db-login-2`, and not a random secret."""
    parts = re.split(r"[-_/.]+", value)
    if len(parts) == 1:
        return len(value) < 16 and value.isalpha()
    return all(re.fullmatch(r"(?:[A-Z]?[a-z]*|[A-Z]+)\d{0,4}", part) for part in parts)


def _is_counted_out(value: str) -> bool:
    """Whether most of a value is runs such as `abc`, `123` or `000`, or two of them in `a1b2c3`."""
    letters = re.sub(r"^(?:[a-z]{1,8}[-_])+|[-_]", "", value.lower())  # without "sk_live_"
    in_runs: set[int] = set()
    for step in (1, 2):
        for start in range(len(letters) - 2 * step):
            three = letters[start : start + 3 * step : step]
            if three in _RUNS or (step == 1 and len(set(three)) == 1):
                in_runs |= {start, start + step, start + 2 * step}
    return len(in_runs) >= max(9, 0.7 * len(letters))
