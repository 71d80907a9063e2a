"""`start`, with stand-ins for the agents and for Windows Terminal."""

import json
import shutil

import pytest

from jarvis_cli.opening import picking, terminals
from jarvis_cli.opening.launch import Launch
from jarvis_core.errors import JarvisError
from tests.support.desk import AWKWARD, FOLDER, assert_both_opened, furnish, seen
from tests.support.world import BIN, write_files


@pytest.fixture
def desk(laptop):
    return furnish(laptop)


def test_one_project_opens_here_and_print_gives_a_line_that_does_the_same(desk):
    desk.run("jarvis", "start", "sho")
    assert seen(desk.home / FOLDER)[1].startswith("Resume the work")
    for name, folder in (("shop", FOLDER), ("1", "site")):
        line = desk.run("jarvis", "start", name, "--print", f"--prompt={AWKWARD}").stdout
        assert not (desk.home / folder / "seen").exists()
        desk.run("bash", "-c", line)
    assert_both_opened(desk)
    (desk.home / "bin/git").symlink_to(shutil.which("git"))
    bare = {"PATH": f"{desk.home}/bin:{BIN}"}
    assert "`codex` is not on PATH" in desk.fails("start", "web", "--agent", "codex", env=bare)


@pytest.mark.parametrize("inside", ["", "socket,1,0"])
def test_the_line_for_tmux_attaches_unless_it_runs_in_tmux(monkeypatch, tmp_path, inside):
    monkeypatch.setenv("TMUX", inside)
    monkeypatch.setenv("PATH", str(tmp_path))
    line = terminals.command_line("tmux", [Launch("shop", "/shop", "claude", ["claude"])] * 2)
    assert line.endswith(" ';' attach-session -t '=jarvis'") == (not inside)
    assert " =" not in line  # zsh would expand that word


def test_windows_terminal_gets_no_sign_that_it_would_act_on(desk):
    inside = {"WT_SESSION": "1", "WSL_DISTRO_NAME": "Debian"}
    desk.run("jarvis", "start", "shop", "web", f"--prompt={AWKWARD}", env=inside)
    words = seen(desk.home)[:-1]
    assert [word for word in words if set(word) & set('";%\n')] == [";"]
    assert words[3:10] == ["new-tab", "--title", "shop", "wsl.exe", "-d", "Debian", "--exec"]
    for script in (words[words.index(";") - 1], words[-1]):
        desk.run("bash", "-c", script)
    assert_both_opened(desk)


def test_a_checkout_joins_the_list_when_it_is_used_and_is_marked_when_it_has_gone(shop):
    machine, other = shop.machine, shop.worktree("feature")
    assert machine.jarvis("start") == []
    shop.jarvis("handoff", "save", "--now", "Checkout\nworks")
    other.startup("--agent", "codex")
    shutil.rmtree(other.root)
    listed = json.loads(machine.run("jarvis", "start", "--json").stdout)
    assert [(e["project"], e["path"], e["missing"], e["agent"], e["stopped"]) for e in listed] == [
        ("shop", str(other.root), True, "codex", None),
        ("shop", str(shop.root), False, None, "Checkout works"),
    ]


LISTED = [
    {"project": project, "path": path, "missing": path == "/gone"}
    for project, path in [
        ("shop", "/gone"),
        ("shop-api", "/api"),
        ("shop", "/shop"),
        ("shop", "/vat"),
        ("2048", "/game"),
    ]
]


@pytest.mark.parametrize(
    ("typed", "paths"),
    [
        ("Shop", "/shop"),
        ("api 4 2", "/api /vat"),
        ("2,4, 5", "/api /vat /game"),
        ("va /shop", "/vat /shop"),
        ("2048", "/game"),
    ],
)
def test_numbers_folders_and_parts_of_names_pick_projects(typed, paths):
    assert [each["path"] for each in picking.meant(typed.split(), LISTED)] == paths.split()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("sho", "could be shop-api or shop"),
        ("1", "has gone"),
        ("8", "no project"),
        ("shap", "mean"),
        ("zzz", "lists them"),
        (",", "No project is named"),
    ],
)
def test_what_picks_no_single_project_is_refused(typed, cause):
    with pytest.raises(JarvisError, match=cause):
        picking.meant([typed], LISTED)


@pytest.mark.parametrize("typed", [".", "..", "~/shop", "~/shop/src/"])
def test_any_folder_of_a_checkout_picks_it(tmp_path, monkeypatch, typed):
    files = {"shop/.git/HEAD": "", "shop/.jarvis.toml": 'project = "shop"', "shop/src/a.py": ""}
    write_files(tmp_path, files)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path / "shop/src")
    shop = {"project": "shop", "path": str(tmp_path / "shop"), "missing": False}
    assert picking.meant([typed], [*LISTED, shop]) == [shop]
