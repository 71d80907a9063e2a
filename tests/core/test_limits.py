"""An input that is too large is refused by name, with 1 GB of memory."""

import json
import os
import zipfile
from pathlib import Path

import pytest

from jarvis_core import backup, limits
from jarvis_core.errors import JarvisError, TooLargeError
from jarvis_hooks.handlers import pre_tool_use
from jarvis_sync.exchange import graph_file, graph_lines
from tests.support.world import hard_rule

HUGE = 2 << 30


def capped(clone, line):
    return clone.run("sh", "-c", f"ulimit -v 1000000; {line}", check=False)


def sparse(path):
    path.parent.mkdir(exist_ok=True)
    path.touch()
    os.truncate(path, HUGE)
    return path


def test_the_manual_lists_every_limit():
    manual = (Path(__file__).parents[2] / "docs/security.md").read_text()
    stated = [each for each in vars(limits).values() if isinstance(each, limits.Limit)]
    assert stated
    assert [each.what for each in stated if f"| {each.what} | {each} |" not in manual] == []


def test_an_input_may_be_as_large_as_its_limit(tmp_path):
    (tmp_path / "token").write_bytes(b"a" * limits.TOKEN.size)
    assert len(limits.TOKEN.read_file(tmp_path / "token")) == limits.TOKEN.size
    with pytest.raises(TooLargeError, match="token is over the limit of 64 KiB for a token"):
        limits.TOKEN.read_file(sparse(tmp_path / "token"))


def test_endless_input_is_refused(shop):
    for command, limit in {
        "note add -": limits.TEXT,
        "note import -": limits.TEXT,
        "new Title": limits.TEXT,
        "db redact": limits.SECRETS,
        f"connect {shop.machine.env['JARVIS_URL']} --token -": limits.TOKEN,
        "graph import -": limits.GRAPH_LINE,
        "hook pre-push origin url": limits.PUSHED_REFS,
        "mcp": limits.MCP_LINE,
    }.items():
        done = capped(shop, f"jarvis {command} < /dev/zero")
        assert done.returncode == 1, command
        assert f"over the limit of {limit}" in done.stderr, command


def test_a_huge_file_is_refused_by_name(shop):
    for name, command in {
        "graph.jsonl": "graph import graph.jsonl",
        ".claude/settings.json": "init --agent claude",
        ".jarvis.toml": "sync",
    }.items():
        path = sparse(shop.root / name)
        done = capped(shop, f"jarvis {command}")
        assert f"{name} is over the limit" in done.stderr
        path.unlink()


@pytest.fixture
def guarded(team, shop):
    team.publish({"keys.md": hard_rule("Keep keys", deny_paths="[keys/**]")})
    shop.jarvis("guard", "list")
    return shop


def test_the_guard_judges_a_large_write_and_denies_an_endless_event(guarded):
    for path, decision in {"keys/a.txt": "deny", "free.txt": None}.items():
        write = {"file_path": path, "content": "A line of text.\n" * 500_000}
        assert guarded.guard("", tool_name="Write", tool_input=write) == decision
    answer = json.loads(capped(guarded, "yes | jarvis hook pre-tool-use").stdout)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "limit of 64 MiB" in answer["hookSpecificOutput"]["permissionDecisionReason"]
    assert "Keep keys" in capped(guarded, "yes | jarvis hook session-start").stdout


def test_the_guard_asks_about_a_command_that_is_too_long_to_judge_in_time(guarded, monkeypatch):
    for name in ("JARVIS_HOME", "JARVIS_URL", "JARVIS_TOKEN"):
        monkeypatch.setenv(name, guarded.machine.env[name])
    monkeypatch.setattr(limits, "GUARD_SECONDS", 1)
    line = {"command": "a;" * 2_000_000 + "rm keys/a.txt"}
    event = {"cwd": str(guarded.root), "tool_name": "Bash", "tool_input": line}
    answer = pre_tool_use.respond(event, "claude")["hookSpecificOutput"]
    assert answer["permissionDecision"] == "ask"
    assert "too long" in answer["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [("GRAPH", limits.Limit("a graph", 50, ""), "50 bytes"), ("GRAPH_LINES", 50, "50 lines")],
)
def test_a_piped_graph_has_a_limit_even_if_its_lines_are_blank(monkeypatch, limit, value, said):
    monkeypatch.setattr(limits, limit, value)
    reading, writing = os.pipe()
    os.write(writing, b"\n" * 51)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe, pytest.raises(TooLargeError, match=said):
        list(graph_lines.numbered("stdin", pipe))


def test_a_graph_is_sent_in_batches_of_bounded_size(team, monkeypatch):
    monkeypatch.setattr(graph_file, "BATCH_CHARACTERS", 100)
    data = "".join(json.dumps({"name": f"n{n}", "kind": "part"}) + "\n" for n in range(9))
    report = graph_file.import_graph(
        team.writer, "shop", "g", data.encode("utf-16"), adopt=True, progress=print
    )
    assert report["nodes"]["created"] == 9
    made_by = "select count(distinct xmin::text) from jarvis.nodes where workspace_id = %s"
    assert team.sql(made_by, team.id)[0][0] > 1


def test_a_backup_that_unpacks_to_too_much_is_refused(empty_database, tmp_path, monkeypatch):
    with pytest.raises(JarvisError, match="not a plain file"):
        backup.restore(empty_database, Path("/dev/zero"))
    release = Path(__file__).parents[1] / "releases/0.1.0.backup"
    with zipfile.ZipFile(release) as whole, zipfile.ZipFile(tmp_path / "b", "w") as swollen:
        for name in whole.namelist():
            swollen.writestr(name, b"1" * (3 << 20) if name == "kinds.copy" else whole.read(name))
    for limit in ("BACKUP_ROW", "BACKUP_MANIFEST"):
        monkeypatch.setattr(getattr(limits, limit), "size", 1024)
        with pytest.raises(TooLargeError, match=getattr(limits, limit).what):
            backup.restore(empty_database, tmp_path / "b")
