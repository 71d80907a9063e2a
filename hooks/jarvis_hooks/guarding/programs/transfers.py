"""Programs that download, pack or unpack. An archive is not opened to see what it holds."""

import os

from jarvis_hooks.guarding.arguments import Arguments
from jarvis_hooks.guarding.call import Call
from jarvis_hooks.guarding.paths import last_name


def _dd(call: Call, words: list[str]) -> None:
    call.change(word[3:] for word in words if word.startswith("of="))


def _curl(call: Call, words: list[str]) -> None:
    logs = "-D -c --dump-header --cookie-jar"
    arguments = Arguments(
        words, f"{logs} -o -A -b -d -e -F -H -m -T -u -w -x -X --output --output-dir"
    )
    names = arguments.values("-o --output")
    if arguments.has("-O --remote-name --remote-name-all"):
        names += _remote_names(arguments)
    call.within(arguments.values("--output-dir")).change(names)
    call.change(arguments.values(logs))


def _wget(call: Call, words: list[str]) -> None:
    named, folder = "-O --output-document", "-P --directory-prefix"
    arguments = Arguments(words, f"{named} {folder} -o -a -i -t -T -U")
    call.change(arguments.values(f"{named} -o -a"))
    if not arguments.has(f"{named} --spider"):
        call.within(arguments.values(folder)).change(_remote_names(arguments))


def _remote_names(arguments: Arguments) -> list[str]:
    return [
        last_name(url.partition("?")[0]) for url in arguments.operands if "/" in url or "$" in url
    ]


def _tar(call: Call, words: list[str]) -> None:
    if words and not words[0].startswith("-"):  # the old style: `tar xzf file`
        words = ["-" + words[0].replace("f", "") + ("f" if "f" in words[0] else ""), *words[1:]]
    arguments = Arguments(words, "-f -C -T -X -I --file --directory --exclude --strip-components")
    inside = call.within(arguments.values("-C --directory"))
    if arguments.has("-c -r -u --create --append --update --delete"):
        call.change(arguments.values("-f --file"))
        if arguments.has("--remove-files"):
            inside.change(arguments.operands, removed=True)
    elif arguments.has("-x --extract --get") and not arguments.has("-O --to-stdout"):
        inside.change(arguments.operands or ["."])


def _unzip(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-d -P")
    if not arguments.has("-l -t -p -c -v -z -Z"):
        members = [] if arguments.has("-x") else arguments.operands[1:]
        call.within(arguments.values("-d")).change(members or ["."])


def _compress(call: Call, words: list[str]) -> None:
    arguments = Arguments(words, "-S -T")
    if arguments.has("-c -l -t --stdout --list --test"):
        return
    if "un" in call.program or arguments.has("-d --decompress"):
        call.change_exactly(os.path.splitext(name)[0] for name in call.names(arguments.operands))
    if not arguments.has("-k --keep"):
        call.change(arguments.operands)


PROGRAMS = {
    "dd": _dd,
    "curl": _curl,
    "wget": _wget,
    "tar": _tar,
    "unzip": _unzip,
    **dict.fromkeys(("gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz"), _compress),
}
