"""Matches the globs of guards, and finds those that can never match. Agent hooks run this."""

import re
from functools import lru_cache

_MOST_ALTERNATIVES = 256
_LONGEST = 1000


def alternatives(glob: str, most: int = _MOST_ALTERNATIVES) -> list[str]:
    """Expands `*.{js,ts}` into two globs. Braces without a comma, like find's `{}`, are text."""
    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) <= most:
        each = waiting.pop()
        if "{" in each and (group := re.search(r"\{([^{},]*,[^{}]*)\}", each)):
            before, after = each[: group.start()], each[group.end() :]
            waiting += [before + choice + after for choice in reversed(group[1].split(","))]
        else:
            done.append(each)
    return done


def matches_command(glob: str, command: str) -> bool:
    return any(_fits(command, each) for each in alternatives(" ".join(glob.split())))


def matches_path(glob: str, path: str, *, or_holds: bool = False) -> bool:
    """Matches as .gitignore does: a bare name at any depth, and a folder with all that is in it.

    With `or_holds`, a parent folder of what the glob names matches too.
    """
    names = path.split("/") if path else []
    return any(_covers(parts, names, or_holds) for parts in _parts(glob))


def may_match_within(glob: str, folder: str) -> bool:
    """Whether a path glob could match the folder, or anything at any depth below it."""
    names = folder.split("/") if folder else []
    heads = (parts[: parts.index("**")] if "**" in parts else parts for parts in _parts(glob))
    return any(_covers(head, names, or_holds=True) for head in heads)


@lru_cache(maxsize=1024)
def _parts(glob: str) -> list[list[str]]:
    """Splits each alternative of a path glob into one pattern for each level, from the root."""
    return [
        ([] if "/" in each.rstrip("/") else ["**"])
        + [part for part in each.split("/") if part not in ("", ".")]
        for each in alternatives(glob.strip())
    ]


def _covers(parts: list[str], names: list[str], or_holds: bool) -> bool:
    reached = {0}  # how many names the parts so far can have used up
    for part in parts:
        if or_holds and len(names) in reached:
            return True
        if part == "**":
            reached, or_holds = set(range(min(reached), len(names) + 1)), False
        else:
            reached = {n + 1 for n in reached if n < len(names) and _fits(names[n], part)}
        if not reached:
            return False
    return True


def _fits(text: str, glob: str) -> bool:
    # Looking for the glob's literal parts is a hundred times quicker than compiling it.
    plain = glob.partition("[")[0].replace("?", "*").split("*")
    if not (text.startswith(plain[0]) and all(part in text for part in plain)):
        return False
    if "[" in glob or "?" in glob:
        from fnmatch import fnmatchcase

        return fnmatchcase(text, glob)
    at = len(plain[0])
    for part in plain[1:-1]:
        if (found := text.find(part, at)) < 0:
            return False
        at = found + len(part)
    return text.endswith(plain[-1], at) if "*" in glob else text == glob


def flaw(glob: str, *, of_paths: bool) -> str | None:
    """Why a glob cannot do what its writer meant, and what to write in its place."""
    if len(glob) > _LONGEST:
        return f"is over {_LONGEST:,} characters long. Split it into a list of globs."
    sets = r"\[!?+.[^\]]*\]"
    outside = re.sub(sets, "x", glob)
    if "[" in outside:
        return 'has a "[" that is never closed. Close it, or write "[[]" for the character.'
    for members in re.findall(sets, glob):
        if any(low > high for low, high in re.findall(r"(.)-(.)", members[1:-1].lstrip("!"))):
            return f"has a range that runs backwards, in {members}. Put the lower end first."
    if outside.count("{") > outside.count("}"):
        return 'has a "{" that is never closed. Close it, or write "[{]" for the character.'
    if len(alternatives(glob)) > _MOST_ALTERNATIVES:
        return f"has more than {_MOST_ALTERNATIVES} alternatives. Use * for some of them."
    if glob.startswith("!"):
        key = "except_paths" if of_paths else "except_commands"
        return f"starts with !, but a glob has no exceptions. List them, without !, under {key}."
    if glob.startswith("^"):
        return "looks like a regular expression. Write a glob, in which * is any text."
    if not of_paths:
        if re.search(r" (\|\|?|&&|;) ", outside):
            return "spans two commands, and each is matched by itself. Guard one of them."
    elif glob.startswith("~") or ".." in glob.split("/"):
        return "leads out of the repository. Write it from the repository's root."
    elif "\\" in outside:
        return 'has a backslash. Put "/" between folders.'
    return None


def branch_flaw(glob: str) -> str | None:
    """As `flaw`, for a glob of branches or tags."""
    if glob.startswith("!"):
        return "starts with !, but a glob has no exceptions. List the names that it does cover."
    if sign := re.search(r"[\s~:\\]|\.\.", glob):
        return f'has "{sign[0]}", which no name in git has. Write a list, such as [main, next].'
    return flaw(glob, of_paths=False)
