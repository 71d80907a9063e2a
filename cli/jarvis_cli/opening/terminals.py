"""Opens agents in this terminal, in tmux or in Windows Terminal. Names and prompts stay text."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from typing import Literal, NoReturn

from jarvis_cli.opening.launch import Launch
from jarvis_cli.output import count, tell
from jarvis_core import places
from jarvis_core.errors import JarvisError

Terminal = Literal["here", "tmux", "wt"]

_SESSION = "jarvis"
_ATTACH = ("attach-session", "-t", f"={_SESSION}")
# Without this, the window of an agent that fails would close before anyone could read why.
_HOLD = "(echo Press Enter to close. && read -r line)"


def at_hand() -> Terminal:
    """For several projects: the one that this runs in, or else one that is installed."""
    has_wt = shutil.which("wt.exe") is not None
    is_in_wt = has_wt and "WT_SESSION" in os.environ and not os.environ.get("TMUX")
    if shutil.which("tmux") and not is_in_wt:
        return "tmux"
    if has_wt:
        return "wt"
    raise JarvisError(
        "Several projects need tmux or Windows Terminal, and neither is on PATH.",
        "Install tmux, or open one at a time.",
    )


def command_line(terminal: Terminal, launches: list[Launch]) -> str:
    """What a shell would need to do the same."""
    if terminal == "here":
        return "\n".join(_script(each, _quoted) for each in launches)
    words = _tmux(launches) if terminal == "tmux" else _wt(launches)
    if terminal == "tmux" and not os.environ.get("TMUX"):
        words += [";", *_ATTACH]
    return " ".join(map(_quoted, words))


def open_in(terminal: Terminal, launches: list[Launch]) -> None:
    for each in launches:
        _program(each.words[0], "Install it, or name another agent with --agent.")
    if terminal == "here":
        _become(launches[0].words, launches[0].path)
    words = _tmux(launches) if terminal == "tmux" else _wt(launches)
    program = _program(words[0], "Install it, or open one project with --here.")
    done = subprocess.run([program, *words[1:]], stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise JarvisError(f"{words[0]} failed: {said}.", "--print shows the command.")
    if terminal == "tmux" and not os.environ.get("TMUX"):
        if sys.stdin.isatty() and sys.stdout.isatty():
            _become(["tmux", *_ATTACH], os.curdir)
        tell(f"Opened {count(len(launches), 'window')}. See them with `tmux attach -t {_SESSION}`.")


def _become(words: list[str], folder: str) -> NoReturn:
    program = _program(words[0], "Install it.")
    sys.stdout.flush()
    os.chdir(folder)
    os.execve(program, words, os.environ | {"PWD": os.getcwd()})  # noqa: PTH109


def _program(name: str, remedy: str) -> str:
    if not (found := shutil.which(name)):
        raise JarvisError(f"`{name}` is not on PATH.", remedy)
    return os.path.abspath(found)  # noqa: PTH100 - a link must keep its name


def _tmux(launches: list[Launch]) -> list[str]:
    """tmux expands `#` in a name or a folder, and splits at a word that ends in `;`.

    It leaves a command's words alone, so the folder is in the script, which never ends so.
    """
    is_inside = bool(os.environ.get("TMUX"))
    has_session = is_inside or _has_session()
    words = ["tmux"]
    for each in launches:
        if has_session:
            words += ["new-window", *([] if is_inside else ["-t", f"={_SESSION}:"])]
        else:
            words, has_session = [*words, "new-session", "-d", "-s", _SESSION], True
        script = f"{_script(each, shlex.quote, _carried())} || {_HOLD}"
        words += ["-n", _label(each), "sh", "-c", script, ";"]
    return words[:-1]


def _has_session() -> bool:
    asking = ["tmux", "has-session", "-t", f"={_SESSION}"]
    return bool(shutil.which("tmux")) and not subprocess.run(asking, capture_output=True).returncode


def _wt(launches: list[Launch]) -> list[str]:
    """Windows Terminal splits at any `;`, expands `%NAME%` and loses `"`, so it gets none of them.

    A tab starts with none of this process's environment, hence the login shell.
    """
    distribution = os.environ.get("WSL_DISTRO_NAME")
    wsl = ["wsl.exe", *(["-d", distribution] if distribution else []), "--exec"]
    words = ["wt.exe", "-w", "0"]
    for each in launches:
        script = f"{_script(each, _escaped, _carried())} || {_HOLD}"
        words += ["new-tab", "--title", _label(each), *wsl, "bash", "-lic", script, ";"]
    return words[:-1]


def _script(launch: Launch, quote: Callable[[str], str], variables: tuple[str, ...] = ()) -> str:
    words = [*(["env", *variables] if variables else []), *launch.words]
    return f"cd {quote(launch.path)} && {' '.join(map(quote, words))}"


def _carried() -> tuple[str, ...]:
    """What a new window needs to find the agent and Jarvis. Tokens stay off command lines."""
    home = [f"JARVIS_HOME={places.home()}"] if os.environ.get("JARVIS_HOME") else []
    return (f"PATH={os.environ.get('PATH', os.defpath)}", *home)


def _label(launch: Launch) -> str:
    return re.sub(r"^-|[^\w.@+-]", "_", launch.project)


def _quoted(word: str) -> str:
    """For a terminal, where a control character must not be printed as it is."""
    if not word.isprintable():
        return _escaped(word)
    quoted = shlex.quote(word)
    return f"'{word}'" if quoted.startswith("=") else quoted  # zsh would expand =jarvis to a path


def _escaped(word: str) -> str:
    """In bash's `$'…'`, with every sign that is special anywhere written as its bytes."""

    def as_bytes(found: re.Match[str]) -> str:
        return "".join(f"\\x{byte:02x}" for byte in os.fsencode(found[0]))

    if re.fullmatch(r"[\w./=:+@,-]+", word):
        return word
    return "$'" + re.sub(r"[^\w ./=:+@,?-]", as_bytes, word) + "'"
