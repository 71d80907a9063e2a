"""Finds the commands that another one runs."""

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.disk import NOTHING, Text, joined, known
from jarvis_hooks.guarding.paths import NOWHERE, UNKNOWN
from jarvis_hooks.guarding.programs.wrappers_table import (
    GIT_COMMANDS,
    SHELLS,
    TAKE_ARGUMENTS,
    WRAPPERS,
    Wrapper,
)
from jarvis_hooks.guarding.programs.writers_table import FORMATTERS


def run_wrapped(call: Call) -> Text | None:
    """Returns what the wrapped commands print, or None if the call is no wrapper."""
    words, program = call.words, call.program
    for size in (3, 2, 1):
        if len(words) >= size and (wrapper := WRAPPERS.get(" ".join(words[:size]))):
            return _unwrap(call, wrapper, words[size:])
    if run := _SPECIAL.get(program):
        return run(call)
    if words[:2] == ["git", "rebase"]:
        for line in Arguments(words[2:], "-x --exec").values("-x --exec"):
            call.run_line(line)
    elif program == "git" and words[1:] and words[1][:1].isalnum() and words[1] not in GIT_COMMANDS:
        from jarvis_hooks.guarding.programs.git_aliases import run_meant

        return run_meant(call)
    elif program in ("pnpm", "yarn", "bun") and "".join(words[1:2]) in FORMATTERS:
        return call.instead(call.arguments).run()
    elif "--" in words and {"run", "exec"} & {*words[1:3]} and program not in TAKE_ARGUMENTS:
        return _unwrap(call, Wrapper(after="--"), call.arguments)
    return None


def _unwrap(call: Call, wrapper: Wrapper, words: list[str]) -> Text:
    if wrapper.after:
        starts = [at + 1 for at, word in enumerate(words) if word in wrapper.after.split()]
        words = words[starts[0] :] if starts else []
    arguments = Arguments(words, wrapper.valued, in_order=True)
    if wrapper.skips:  # more options may follow, as in `flock file -c line`
        later = Arguments(arguments.operands[wrapper.skips :], wrapper.valued, in_order=True)
        arguments.options += later.options
        arguments.operands = later.operands
    if arguments.has(wrapper.unless):
        return NOTHING
    call = call.within([NOWHERE] if wrapper.is_elsewhere else arguments.values(wrapper.folder))
    command = arguments.operands
    if wrapper.joins or arguments.has(wrapper.line):
        return call.run_line(" ".join(arguments.values(wrapper.line) + command))
    if command and command[0].find("@") > 0 and "=" not in command[0]:  # as in `npx prettier@3`
        call.instead(command).run()
        command = [command[0].partition("@")[0], *command[1:]]
    return call.instead(command).run()


def _shell(call: Call) -> Text:
    """Follows a shell's `-c` line or its input.

    A script file is followed only if the same line wrote it.
    """
    arguments = Arguments(call.arguments, "-o -O")
    shell = call.shell.child(call.folder)
    if arguments.has("-e"):
        shell.run_builtin(call.instead(["set", "-e"]))
    for at, word in enumerate(call.arguments):
        if word == "--command" or (word[:1] == "-" and word[1:].isalpha() and "c" in word):
            script = Arguments(call.arguments[at + 1 :], "-o -O", in_order=True).operands
            shell.variables |= {"0": script[1:2], "@": script[2:]}
            return shell.run_line("".join(script[:1]), call.given)
    if arguments.has("-n"):  # only checks the syntax
        return NOTHING
    files = [] if arguments.has("-s") else arguments.operands[:1]
    shell.variables["@"] = arguments.operands[len(files) :]
    return shell.run_line(call.read(files))


def _eval(call: Call) -> Text:
    return call.shell.run_line(" ".join(call.arguments), call.given)


def _trap(call: Call) -> Text:
    return call.run_line("".join(call.arguments[:1]))


def _xargs(call: Call) -> Text:
    valued = "-a -d -E -I -J -L -n -P -s -i? --arg-file --delimiter --max-args --max-procs"
    arguments = Arguments(call.arguments, valued, in_order=True)
    given, command = call.read(arguments.values("-a --arg-file")), arguments.operands
    if not command:
        return known(given)
    call.instead(command, NOTHING).run()
    if arguments.has("-I -J -i --replace"):
        return _run_for_each(call, command, arguments.value("-I -J -i --replace", "{}"), given)
    return call.instead(command + (given.split() or [UNKNOWN]), NOTHING).run()


def _parallel(call: Call) -> Text:
    command = Arguments(call.arguments, "-j -n -N -P --jobs", in_order=True).operands
    at = command.index(":::") if ":::" in command else len(command)
    line, given = " ".join(command[:at]), "\n".join(command[at + 1 :]) or call.given()
    return _run_for_each(call, ["sh", "-c", line if "{}" in line else f"{line} {{}}"], "{}", given)


def _run_for_each(call: Call, command: list[str], sign: str, given: str) -> Text:
    outputs = [
        call.instead([word.replace(sign, item) for word in command], NOTHING).run()
        for item in given.splitlines() or [UNKNOWN]
    ]
    return joined(outputs)


def _find(call: Call) -> Text:
    from jarvis_hooks.guarding.searches.find import run_find

    return run_find(call)


def _fd(call: Call) -> Text:
    from jarvis_hooks.guarding.searches.grep import run_fd

    return run_fd(call)


_SPECIAL = {
    **dict.fromkeys(SHELLS, _shell),
    "eval": _eval,
    "trap": _trap,
    "xargs": _xargs,
    "parallel": _parallel,
    "find": _find,
    "fd": _fd,
}
