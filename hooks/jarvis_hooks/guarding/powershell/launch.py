"""Reads the arguments of `pwsh` and `powershell` themselves."""

import binascii

from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.paths import as_the_shell_gets_it
from jarvis_hooks.guarding.powershell.session import Session

_VALUED = ("executionpolicy", "ep", "inputformat", "outputformat", "windowstyle", "version")


def launch(call: Call) -> None:
    waiting, line = iter(call.arguments), "-"
    for word in waiting:
        option = word.lower().lstrip("-")  # any start of its name will do
        if not word.startswith("-"):
            line = " ".join([word, *waiting])
        elif "command".startswith(option):
            line = " ".join(waiting) or "-"
        elif "file".startswith(option):
            return
        elif option == "ec" or "encodedcommand".startswith(option):
            line = _decoded(next(waiting, ""))
        elif option == "wd" or "workingdirectory".startswith(option):
            call = call.within([next(waiting, "")])
        elif any(name.startswith(option) for name in _VALUED):
            next(waiting, "")
    Session(call.shell.child(call.folder)).run_line(call.given() if line == "-" else line)


def _decoded(text: str) -> str:
    try:
        return as_the_shell_gets_it(binascii.a2b_base64(text).decode("utf-16-le"))
    except ValueError:  # PowerShell would not run it either
        return ""
