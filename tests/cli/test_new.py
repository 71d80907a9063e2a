from tests.support.world import write_files


def test_new_guards_and_replaces_only_what_is_there(repo):
    files = {
        ".jarvis.toml": 'project = "shop"\nsources = ["memory", "docs/adr"]\n',
        "docs/adr/0001-use-redis.md": "# 1. Use Redis\n\n## Status\n\nAccepted\n",
    }
    write_files(repo.root, files)
    said = repo.fails("new", "Use Postgres", "--supersedes", "use-reddis")
    assert 'called "use-reddis". Did you mean "0001-use-redis"?' in said
    assert "has none" in repo.fails("new", "Rule", "--on-branch", "main", status=2)
    assert "empty glob" in repo.fails("new", "Rule", "--deny-path", " ")
    assert not list(repo.root.glob("memory/rule*"))
    assert "rests on nothing" in repo.run("jarvis", "new", "A", "--rests-on", "reddis").stderr
    assert "warning" not in repo.run("jarvis", "new", "B", "--rests-on", "1").stderr

    for status, when in (("proposed", "Once this is accepted,"), ("active", "Now")):
        said = repo.run("jarvis", "new", "Try", "--supersedes", "1", "--status", status)
        assert f"{when} change the status of docs/adr/0001-use-redis.md" in said.stderr
        (repo.root / said.stdout.strip()).unlink()
    made = repo.jarvis("new", "Use Postgres", "--supersedes", "1")
    assert made == {"path": "docs/adr/0002-use-postgres.md"}
    guards = ("--deny-command", "git push*", "--ask-path", "*.{pem,key}", "--ask-path", "a, b")
    repo.jarvis("new", "Never push to main", *guards, "--on-branch", "main")
    repo.land()
    assert repo.jarvis("show", "0001")["status"] == "superseded"
    rule = repo.jarvis("show", "never-push-to-main")
    assert (rule["tier"], rule["type"]) == ("hard", "rule")
    assert rule["guards"] == {
        "deny_commands": ["git push*"],
        "ask_paths": ["*.{pem,key}", "a, b"],
        "on_branches": ["main"],
    }
