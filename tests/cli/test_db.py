from tests.support.world import Machine


def test_redact_takes_a_secret_of_several_lines_though_its_last_is_short(team, tmp_path):
    secret = "first-line-of-it\nsecond-line-of-it\nZg==\n"
    team.publish({"a.md": secret})
    owner = Machine(tmp_path / "owner")
    owner.env["JARVIS_DATABASE_URL"] = team.spine.database_url("owner")
    said = owner.run("jarvis", "db", "redact", "--workspace", team.name, stdin=secret).stderr
    assert "left out 1 line" in said
    assert team.call("show", project="shop", target="a")["body"] == "[redacted]\n[redacted]\nZg==\n"
