"""A machine with two projects, and stand-ins for the programs that `jarvis start` runs."""

from jarvis_core import checkouts
from tests.support.relays import eventually
from tests.support.world import write_files

AWKWARD = """-x 'a' "b" $HOME $(id) `id` #{pane_id} %PATH% \\; é\n!!;"""
FOLDER = """-a "b" 'c' #{d} $e;"""
# It writes its words to a file in the folder where it runs.
AGENT = '#!/bin/sh\nprintf "%s\\0" "${0##*/}" "$@" "$JARVIS_HOME" > seen.new && mv seen.new seen\n'


def furnish(laptop):
    """Two projects, of which `web` was used last, and in Gemini CLI."""
    programs = dict.fromkeys(("claude", "gemini", "wt.exe"), AGENT)
    for program in write_files(laptop.home / "bin", programs).iterdir():
        program.chmod(0o755)
    laptop.env |= {"PATH": f"{laptop.home}/bin:{laptop.env['PATH']}", "TMUX": ""}
    for folder, name, agent in ((FOLDER, "shop", "claude"), ("site", "web", "gemini")):
        clone = laptop.repository(folder)
        write_files(clone.root, {".jarvis.toml": f'project = "{name}"\n'})
        with clone.inside():
            checkouts.record(clone.root, name, agent)
    return laptop


def seen(folder):
    eventually((folder / "seen").exists)
    words = (folder / "seen").read_text().split("\0")[:-1]
    (folder / "seen").unlink()
    return words


def assert_both_opened(desk):
    home = desk.env["JARVIS_HOME"]
    assert seen(desk.home / FOLDER) == ["claude", "--", AWKWARD, home]
    assert seen(desk.home / "site") == ["gemini", f"--prompt-interactive={AWKWARD}", home]
