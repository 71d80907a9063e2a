"""The shell that Jarvis puts into git hooks, and how to find it there again.

A hook file may be committed, so its text is the same on every machine. It must work under `sh -eu`
and `pipefail`, and block nothing where Jarvis is missing.
"""

import re
import shlex
import sys
from pathlib import Path

import jarvis_sync

# Only this status stops a push, so that a broken install, which exits 1, does not.
STOP_THE_PUSH = 65
SHEBANG = b"#!/bin/sh\n"
# How release 0.1.0 ran a moved hook: under its new name.
OLD_HANDOVER = b'[ ! -x "$0.before-jarvis" ] || exec "$0.before-jarvis" "$@"\n'

_PUSH_BLOCK = """\
# >>> jarvis: added by `jarvis init`, removed by `jarvis uninstall`
if [ $# -eq 2 ] &&
    jarvis_hook="$(git rev-parse --git-common-dir 2>/dev/null)/jarvis/hook" &&
    [ -f "$jarvis_hook" ] && jarvis_input=$(cat) && [ -n "$jarvis_input" ]; then
    sh "$jarvis_hook" pre-push "$@" <<JARVIS_INPUT || [ $? -ne 1 ] || exit 1
$jarvis_input
JARVIS_INPUT
    # The rest of this hook reads the same input.
    exec <<JARVIS_INPUT
$jarvis_input
JARVIS_INPUT
fi
# <<< jarvis
"""
_REF_BLOCK = """\
# >>> jarvis: added by `jarvis init`, removed by `jarvis uninstall`
# Git may run this once for each ref, so it starts no program for a ref that is not watched.
jarvis_hook=${GIT_COMMON_DIR:-${GIT_DIR:-.git}}
[ ! -f "$jarvis_hook/commondir" ] || jarvis_hook=$jarvis_hook/../..
jarvis_hook=$jarvis_hook/jarvis/hook
if [ "${1-}" = committed ] && [ -f "$jarvis_hook" ] && read -r jarvis_input; then
    ! read -r jarvis_line || jarvis_input=$(printf '%s\\n' "$jarvis_input" "$jarvis_line" && cat)
    IFS=: read -r jarvis_line jarvis_watched <"$jarvis_hook" || true
    case $jarvis_input in *"${jarvis_watched-}"*)
        sh "$jarvis_hook" reference-transaction "$@" <<JARVIS_INPUT || true
$jarvis_input
JARVIS_INPUT
    esac
    # The rest of this hook reads the same input.
    exec <<JARVIS_INPUT
$jarvis_input
JARVIS_INPUT
fi
# <<< jarvis
"""
_COMMIT_BLOCK = """\
# >>> jarvis: added by `jarvis init --log-commits`, removed by `jarvis uninstall`
if jarvis_hook="$(git rev-parse --git-common-dir 2>/dev/null)/jarvis/hook" &&
    [ -f "$jarvis_hook" ] && [ -f "$jarvis_hook-logs-commits" ]; then
    sh "$jarvis_hook" post-commit || true
fi
# <<< jarvis
"""
# Other hooks may be links to the same file, so each condition looks at git's arguments.
BLOCKS = {
    "pre-push": _PUSH_BLOCK.encode(),
    "reference-transaction": _REF_BLOCK.encode(),
    "post-commit": _COMMIT_BLOCK.encode(),
}

# The copy holds real files, since `find -type f` skips links, and a hard link would make git take
# a committed hook for changed.
_HANDOVER = """\
# >>> the hook from before Jarvis
# It may choose its work by its name, or look for files around itself. So it runs under its old
# name, in a short-lived copy of this folder that lies beside the folder.
moved={moved}
name=${{0##*/}}
folder=$(dirname "$(readlink -f "$0")")
if [ ! -x "$folder/$moved" ]; then
    [ -e "$folder/$moved" ] || echo "$0: $moved is missing, so it was not run." >&2
    exit 0
fi
copy=$(mktemp -d "$folder.jarvis-XXXXXX" 2>/dev/null || mktemp -d) || exit
trap 'rm -rf "$copy"' EXIT
trap 'exit 130' HUP INT TERM
touch "$copy/.jarvis-start"
cp -RPp "$folder/." "$copy"
printf '\\n*\\n' >> "$copy/.gitignore"
mv -f "$copy/$moved" "$copy/$name" || exit
"$copy/$name" "$@"
status=$?
# What it wrote beside itself goes into the real folder.
cd "$copy" && find . -type f -newer .jarvis-start ! -path "./$name" ! -path ./.gitignore \\
    ! -path '*/__pycache__/*' -exec sh -c 'mkdir -p "$0/${{1%/*}}" && cp -p "$1" "$0/$1"' \\
    "$folder" {{}} \\;
exit $status
# <<< the hook from before Jarvis
"""
HANDOVER = re.compile(
    rb"(?ms)^# >>> the hook from before Jarvis\n.*?^moved=(?P<moved>[\w.-]+)\n"
    rb".*?^# <<< the hook from before Jarvis\n|^" + re.escape(OLD_HANDOVER)
)

# The block of reference-transaction reads the first line. Release 0.1.0 wrote no colon there, so
# with its script every ref counts as watched.
_SCRIPT = """\
# Watched: {ref}
# Written by Jarvis for this clone. `jarvis init` writes it again.
python={python}
package={package}
if [ "$1" = reference-transaction ]; then
    # Only a move of the default branch is worth starting Python for.
    moved=
    while read -r _ new ref; do
        case $ref in {watched}) case $new in *[!0]*) moved=$new ;; esac ;; esac
    done
    [ -n "$moved" ] || exit 0
    set -- reference-transaction "$moved"
fi
if [ -x "$python" ] && {{ [ -d "$package" ] || "$python" -P -c 'import jarvis_cli' 2>/dev/null; }}
then
    if [ "$(git rev-parse --is-bare-repository)" = true ]; then
        # Git was run outside the worktrees, and any of them will do.
        worktree=$(git worktree list --porcelain | sed -n '2,$s/^worktree //p' | head -n 1)
        [ -d "$worktree" ] && cd "$worktree" || exit 0
    fi
    "$python" -P -m jarvis_cli hook "$@"
else
    echo "jarvis: no longer installed for $python, so memories were not synced." \\
        "Install it and run \\`jarvis init\\`, or delete $0 to do without it." >&2
fi
[ $? -ne {stop} ]
"""


def block_in(content: bytes, name: str) -> bytes | None:
    """Finds Jarvis's block for this hook, whichever release wrote it."""
    blocks: list[bytes] = re.findall(rb"(?ms)^# >>> jarvis:.*?^# <<< jarvis\r?\n", content)
    return next((block for block in blocks if f'"$jarvis_hook" {name}'.encode() in block), None)


def handover(moved: str) -> bytes:
    """What runs the user's own hook, which now lies in the same folder under this name."""
    return _HANDOVER.format(moved=moved).encode()


def takes_a_block(content: bytes) -> bool:
    """Whether this is a shell script, and not one that hands itself to another language."""
    is_shell = re.match(rb"#! ?(\S*/env( +-\S+)* +|\S*/)(ba|da|k|z)?sh( .*)?\n", content)
    return bool(is_shell) and not re.search(
        rb'(?m)^[^#\n]*\bexec\b[^(\n]* "?\$\{?0\}?"?\s', content
    )


def script(pattern: str) -> str:
    """What the blocks run. It holds all that is particular to a clone, such as the watched refs."""
    return _SCRIPT.format(
        python=shlex.quote(sys.executable),
        package=shlex.quote(str(Path(jarvis_sync.__file__).parent)),
        watched=pattern,
        ref="".join(shlex.split(pattern)).removesuffix("*"),
        stop=STOP_THE_PUSH,
    )


def pattern_in(script: str) -> str:
    found = re.search(r"case \$ref in (.*)\) case \$new", script)
    return found[1] if found else "''"


def python_in(script: str) -> str:
    return "".join(shlex.split("".join(re.findall(r"(?m)^python=(.*)", script))))


def is_current(text: str) -> bool:
    """Whether this release would write the same script, wherever it is installed."""
    places = re.compile(r"(?m)^(python|package)=.*")
    return places.sub("", text) == places.sub("", script(pattern_in(text)))
