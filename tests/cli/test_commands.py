import json
import os
import pty
import shlex
import subprocess

import pytest

from jarvis_cli.here import as_target
from tests.support.world import hard_rule, memory, paths, write_files

MEMORY_KEYS = {"path", "project", "title", "description", "tier", "type", "kind", "topic"}


def on_a_terminal(machine, *arguments, program="jarvis"):
    ours, theirs = pty.openpty()
    env = machine.env | {"TERM": "xterm", "COLUMNS": "100"}
    command = [program, *arguments]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env, cwd=machine.home):
        os.close(theirs)
        screen = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            try:
                while chunk := terminal.read(4096):
                    screen += chunk
            except OSError:  # how Linux says that the other end has closed
                pass
    return screen.decode()


def test_new_writes_a_file_that_syncs_as_it_was_asked_for(repo):
    title = 'Deploy: "schema" first #1'
    made = repo.jarvis("new", title, "--tier", "hard", "--ref", "ENG-1", stdin="Migrate first.\n")
    assert made == {"path": "memory/deploy-schema-first-1.md"}
    repo.land()
    shown = repo.jarvis("show", "deploy-schema-first-1.md", cwd=repo.root / "memory")
    assert (shown["title"], shown["type"], shown["body"]) == (title, "rule", "Migrate first.\n")
    assert shown.keys() >= MEMORY_KEYS | {"status", "stale", "links"}
    assert "exists already" in repo.fails("new", title)
    assert 'Did you mean "rule"' in repo.fails("new", "Other", "--type", "rul")
    assert not (repo.root / "memory/other.md").exists()


@pytest.mark.parametrize("command", [["list"], ["search", "deploy"]])
def test_filters(team, machine, command):
    team.publish(
        {
            "a.md": hard_rule("Deploy", topic="Ops", module="billing", refs="[ENG-1]"),
            "b.md": "Deploy",
        }
    )
    filters = ["--tier=HARD", "--type=rule", "--topic=ops", "--module=billing", "--ref=eng-1"]
    for option in filters:
        assert paths(machine.jarvis(*command, option, "--project", "shop")) == ["a.md"]
    assert len(machine.jarvis(*command, "--all-projects")) == 2
    assert "--project" in machine.fails(*command, status=2)


def test_search_ranks_on_any_word(team, machine):
    team.publish(
        {"a.md": "Run migrations.", "b.md": "Hi.\nRun migrations before deploy.", "c.md": "C"}
    )
    hits = machine.jarvis("search", "do migrations come before a deploy?", "--project", "shop")
    assert paths(hits) == ["b.md", "a.md"]
    assert "Run migrations before deploy." in hits[0]["snippet"]


def test_an_unknown_or_ambiguous_target_says_what_there_is(team, machine):
    team.publish({"a/deploy.md": "A", "b/deploy.md": "B"})
    assert 'Did you mean "deploy"' in machine.fails("show", "deplyo", "--project", "shop")
    team.publish({"git.md": "# Never force-push"})
    assert "Did you mean" not in machine.fails("show", "quay", "--project", "shop")
    assert 'Did you mean "git.md"' in machine.fails("show", "forced pushes", "--project", "shop")
    assert "a/deploy.md (id:" in machine.fails("blame", "deploy", "--project", "shop")


@pytest.mark.parametrize("name", ["memory/a.md", ".cursorrules"])
def test_a_target_may_be_a_path_from_any_folder(tmp_path, monkeypatch, name):
    write_files(tmp_path, {".git/HEAD": "", "src/a.py": "", name: ""})
    monkeypatch.chdir(tmp_path / "src")
    assert as_target(f"../{name}") == name


def test_options_before_a_subcommand_count(shop):
    shop.startup(session_id="s")
    line = "agents --project shop --json task Cart --session s"
    assert json.loads(shop.machine.run("jarvis", *line.split()).stdout)["task"] == "Cart"


def test_a_terminal_gets_a_table_in_which_text_stays_text(team, machine):
    team.publish({"a.md": memory("# [red]Loud[/red] \x1b[2J\n\x1b]0;title\x07")})
    listed = on_a_terminal(machine, "list", "--project", "shop")
    assert "Path" in listed
    for screen in (listed, on_a_terminal(machine, "show", "a", "--project", "shop")):
        assert "[red]Loud[/red] \\x1b[2J" in screen
        assert "\x1b]0;" not in screen


def test_a_long_sync_shows_a_progress_bar(machine, tmp_path):
    (tmp_path / "many").mkdir()
    for number in range(1001):
        (tmp_path / f"many/{number}.md").write_text(f"Note {number}")
    screen = on_a_terminal(machine, "sync", "--dir", tmp_path / "many", "--project", "shop")
    assert "1001/1001" in screen


def test_connect_saves_only_a_spine_that_answers(team, laptop, closed_url):
    assert "Check the address" in laptop.fails("connect", closed_url, "--token", "t", status=3)
    assert "refused the token" in laptop.fails("connect", team.spine.url, "--token", "a.b.c")
    assert laptop.jarvis("config")["url"] == ""

    token = team.token("reader")
    laptop.jarvis("connect", team.spine.url, "--token", "-", stdin=token)
    assert laptop.jarvis("status")["workspace"] == team.name
    assert token not in laptop.run("jarvis", "config").stdout
    assert (laptop.home / "jarvis/config.json").stat().st_mode & 0o077 == 0
    assert laptop.jarvis("config", env={"JARVIS_URL": closed_url})["token"] == ""

    laptop.jarvis("connect", team.login())
    assert laptop.jarvis("status")["transport"] == "direct"
    laptop.jarvis("connect", "--local")
    assert "No spine" in laptop.fails("status", status=3)


def test_config_checks_names_and_values(laptop):
    assert laptop.jarvis("config", "timeout", "30") == {"timeout": "30"}
    assert "number of seconds" in laptop.fails("config", "timeout", "soon")
    assert 'Did you mean "timeout"' in laptop.fails("config", "timout", status=2)
    assert "needs a setting's name" in laptop.fails("config", "--unset", status=2)
    assert laptop.jarvis("config", "timeout", "--unset") == {"timeout": "15"}


def test_the_owner_looks_after_projects_and_tokens(team, machine, laptop):
    team.publish({"a.md": hard_rule("A")})
    assert "owner" in machine.fails("project", "remove", "shop")
    laptop.env["JARVIS_DATABASE_URL"] = team.spine.database_url("owner")
    laptop.env["JARVIS_JWT_SECRET"] = team.spine.jwt_secret
    here = ("--workspace", team.name)
    assert laptop.jarvis("project", "set", "shop", "--global", *here)["global"] is True

    made = laptop.jarvis("token", "create", "--name", "ci", "--role", "reader", *here)
    machine.env["JARVIS_TOKEN"] = made["token"]
    assert [(p["name"], p["memories"]) for p in machine.jarvis("project", "list")] == [("shop", 1)]
    laptop.jarvis("token", "revoke", "ci", *here)
    assert "revoked" in machine.fails("project", "list")
    assert made["token"] not in json.dumps(laptop.jarvis("token", "list", *here))

    laptop.jarvis("project", "remove", "shop", *here)
    assert team.call("projects") == []
    assert "shop" not in str(team.fingerprint())


def test_the_line_to_paste_has_the_token_on_a_terminal_and_not_in_a_log(laptop, team):
    laptop.env["JARVIS_DATABASE_URL"] = team.spine.database_url("owner")
    laptop.env["JARVIS_JWT_SECRET"] = team.spine.jwt_secret
    create = ("token", "create", "--role", "reader", "--workspace", team.name, "--address")
    line = "jarvis connect https://jarvis.example.com"
    assert "http(s) URL" in laptop.fails(*create, "jarvis.example.com", "--name", "bo")

    made = laptop.run("jarvis", *create, "https://jarvis.example.com/", "--name", "bo")
    assert line in made.stderr.splitlines()
    assert made.stdout.strip() not in made.stderr

    script = f"TOKEN=$(jarvis {shlex.join(create)} https://jarvis.example.com --name cy)"
    assert f"{line} --token eyJ" in on_a_terminal(laptop, "-c", script, program="sh")
