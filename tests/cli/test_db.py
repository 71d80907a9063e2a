from pathlib import Path

from tests.support.world import Machine, hard_rule


def test_redact_takes_a_secret_of_several_lines_though_its_last_is_short(team, tmp_path):
    secret = "first-line-of-it\nsecond-line-of-it\nZg==\n"
    team.publish({"a.md": secret})
    owner = Machine(tmp_path / "owner")
    owner.env["JARVIS_DATABASE_URL"] = team.spine.database_url("owner")
    said = owner.run("jarvis", "db", "redact", "--workspace", team.name, stdin=secret).stderr
    assert "left out 1 line" in said
    assert team.call("show", project="shop", target="a")["body"] == "[redacted]\n[redacted]\nZg==\n"


def test_redact_reaches_this_machines_copies_and_its_guards_still_hold(team, shop):
    rule = hard_rule("No ls", 'Use Hunter"2-Hunter.', deny_commands="[ls]", paths="[pay/**]")
    team.publish({"a.md": rule})
    shop.startup()

    def holders():
        kept = filter(Path.is_file, (shop.machine.home / "jarvis").rglob("*"))
        return {path.parent.name for path in kept if b"2-Hunter" in path.read_bytes()}

    assert holders() == {"snapshots", "guards", "recall"}
    owner = {"JARVIS_DATABASE_URL": team.spine.database_url("owner")}
    shop.jarvis("db", "redact", "--workspace", team.name, stdin='hunter"2-hunter', env=owner)
    assert (holders(), shop.guard("ls")) == (set(), "deny")
