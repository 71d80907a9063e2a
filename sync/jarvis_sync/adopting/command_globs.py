"""Tells a command from other code, and writes the globs that match it and nothing else."""

import re
import shlex
from collections.abc import Collection

from jarvis_sync.adopting.programs import KEYWORDS, ONLY_PROGRAMS, PROGRAMS

_FLAG_OWNERS = {
    "--no-verify": ("git commit", "git push"),
    "--amend": ("git commit",),
    "--force-with-lease": ("git push",),
    "--no-gpg-sign": ("git commit",),
}
# Other spellings of a word, after a command that starts so.
_SPELLINGS = {
    "": {"pip": "pip3"},
    "npm": {"install": "i"},
    "pnpm": {"install": "i"},
    "git push": {"--force": "-f", "-f": "--force"},
    "git commit": {"--no-verify": "-n"},
    "git add": {"-A": "--all", "--all": "-A"},
    "git rebase": {"-i": "--interactive"},
    "git clean": {"-fd": "-df,-fdx"},
    "rm": {"-rf": "-fr"},
}
_ONLY_READ = {"git stash": "git stash {list,show}*"}
_PLACEHOLDER = re.compile(r"<[^<>]+>|\[[^\[\]]+\]|\{[^{}]+\}|\$\{?\w+\}?|(?<![./])\.\.\.|…")
_RUNNER = re.compile(
    r"(?:\w+=\S* )+|(?:[\w./-]+ (?:run|exec|dlx|x)|npx|bunx|uvx|python3? -m|docker compose \w+) "
)

Command = tuple[str, ...]


def words_of(code: str) -> Command | None:
    """The words of one simple command, with `*` for a placeholder. None for any other code."""
    text = _PLACEHOLDER.sub("*", code.removeprefix("$ "))
    if re.search(r"[|;&<>(){}\[\]\\`#?]|: |\s=|=>", text):
        return None
    try:
        words = tuple(shlex.split(text))
    except ValueError:
        return None
    return words if words and all(words) else None


def commands(code: str, *, is_run: bool, shown: Collection[str]) -> list[Command]:
    """What a code span forbids, if it is a command.

    `is_run` says that the sentence calls it one. `shown` has the programs of the shell examples.
    """
    words = words_of(code)
    if words is None:
        return []
    if len(words) == 1 and words[0] in _FLAG_OWNERS:
        return [(*owner.split(), *words) for owner in _FLAG_OWNERS[words[0]]]
    if words[:3] == ("git", "checkout", "*"):  # a file or a branch? No glob can tell
        return []
    if re.match(r"(?:sudo )?(?:rm|git add) ", code) and not _PLACEHOLDER.search(code):
        words = tuple(word.replace("*", "[*]") for word in words)  # the shell's star, as typed
    program = words[0]
    is_script = bool(re.fullmatch(r"\./[\w./-]+|[\w./-]+\.sh|(?:bin|scripts)/[\w./-]+", program))
    is_known = program in PROGRAMS or program in shown
    if not (is_script or re.fullmatch(r"[a-z][a-z0-9_-]*", program)) or program in KEYWORDS:
        return []
    if len(words) == 1:
        is_command = program in ONLY_PROGRAMS or (is_run and (is_known or is_script))
    else:
        has_flag = any(re.match(r"--?[A-Za-z]", word) for word in words)
        is_command = is_run or is_known or is_script or has_flag
    return [words] if is_command and words[:2] != ("go", "func") else []


def globs(command: Command, *, exact: bool = False) -> list[str]:
    """A flag is found anywhere after the subcommand, and `test` never matches `test:unit`."""
    spelt = [_spellings(command, at) for at in range(len(command))]
    while spelt[-1] == "*" and len(spelt) > 1:
        spelt.pop()
    if len(spelt) < len(command):
        return [f"{' '.join(spelt)} *"]
    forms = [" ".join(spelt)]
    if exact or command == ("env",):  # with arguments, `env` only starts another program
        return forms
    if len(command) > 1 and command[-1].startswith("-") and command[-1] != "--":
        forms.append(" ".join([*spelt[:-1], "*", spelt[-1]]))
    return [glob for form in forms for glob in (form, f"{form} *")]


def _spellings(command: Command, at: int) -> str:
    word = command[at]
    if at == 0 and "/" in word:
        return f"{{./,}}{word.removeprefix('./')}"
    other = _SPELLINGS.get(" ".join(command[: min(at, 2)]), {}).get(word)
    return f"{{{word},{other}}}" if other else word


def harmless_forms(command: Command) -> list[str]:
    return [glob] if (glob := _ONLY_READ.get(" ".join(command))) else []


def runner_of(command: Command, advised: Command) -> str | None:
    """A glob for `uv run`, if the advice is to run the forbidden program through that."""
    text = f"{' '.join(advised)} "
    if runner := _RUNNER.match(text):
        rest = [word for word in text[runner.end() :].split() if word != "*"]
        if command[0] in rest or (not rest and not command[0].startswith("pip")):
            return None if advised[0] == command[0] else f"{runner[0]}*"
    return None


def includes(advised: Command, command: Command) -> bool:
    """Whether the advised command is the forbidden one with more words."""
    remaining = iter(advised)
    is_longer = len(advised) > len(command) and advised[0] == command[0]
    return is_longer and all(word in remaining for word in command)
