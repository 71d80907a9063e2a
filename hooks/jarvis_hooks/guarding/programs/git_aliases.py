"""Git commands that stand for another one: an alias, and `git subtree push`."""

import shlex

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.clone import Clone
from jarvis_hooks.guarding.disk import Text
from jarvis_hooks.guarding.paths import repository_around
from jarvis_hooks.guarding.programs.spellings_table import SUBCOMMANDS


def run_meant(call: Call) -> Text | None:
    """Returns what the command that is meant prints, or None if the call means no other."""
    name, *words = call.arguments
    if name == "subtree":
        return _subtree(call, words)
    root = repository_around(call.folder)
    alias = _settings(call, root or "/").get(f"alias.{name.lower()}", "")
    if alias.startswith("!"):  # git gives it to a shell, at the root
        shell = call.shell.child(root or call.folder)
        shell.variables["@"] = words
        return shell.run_line(alias[1:] + ' "$@"' * bool(words), call.given)
    try:
        meant = shlex.split(alias)
    except ValueError:  # git refuses an unclosed quote too
        return None
    return call.instead(["git", *meant, *words]).run() if meant else None


def _settings(call: Call, root: str) -> dict[str, str]:
    """Git's own, then those that the line has set, and last those of this command's `-c`."""
    actions = call.shell.actions
    if root not in actions.git_settings:
        actions.spend(500)
        actions.git_settings[root] = Clone(root).settings
    actions.spend(len(actions.commands) // 8)
    pairs = list(actions.git_settings[root])
    around = actions.around(len(actions.commands) - 1)
    for number, (words, _, _) in enumerate(actions.commands):
        if words[:2] == ["git", "config"] and len(names := Arguments(words[2:]).operands) > 1:
            pairs.append((names[-2], names[-1]))
        elif words[0] == "git" and number in around:
            options = Arguments(words[1:], SUBCOMMANDS["git"], in_order=True)
            pairs += (each.partition("=")[::2] for each in options.values("-c"))
    return {key.lower(): value for key, value in pairs}


def _subtree(call: Call, words: list[str]) -> Text | None:
    valued = "-P -m -b --prefix --message --branch --onto --annotate"
    match Arguments(words, valued).operands:
        case ["push", remote, refspec]:
            force, branch = "+" * refspec.startswith("+"), refspec.lstrip("+").rpartition(":")[2]
            return call.instead(["git", "push", remote, f"{force}HEAD:{branch}"]).run()
    return None
