"""What a team does with Jarvis, through its commands alone, so that any release can do it."""

import json

from tests.support.world import hard_rule, memory, paths, write_files
from tests.upgrade.in_one_process import run_all

MENU = "memory/menu.md"
JOURNAL = "memory/journal.md"
PACK_RULE = "Nobody drops the production database"
HANDOFF = "Moving sessions off Redis"
AGENTS = ("claude", "codex", "gemini", "cursor")


def menu(price):
    """As Notepad saved it before UTF-8 was its default."""
    return f"# Café menu\r\n\r\n“Crème” is naïve – and fine.\r\nIt costs {price} €.\r\n".encode(
        "cp1252"
    )


def journal(days):
    """Long enough to be stored in pieces. Each version also rewrites a line in the middle."""
    lines = [f"- On day {day} the night's orders were checked and filed." for day in range(days)]
    lines[50] = f"- Kept for {days} days."
    return "\n".join(["# Journal", *lines, ""])


_HISTORY = [
    (
        "Ada",
        "2026-01-01T12:00:00Z",
        {
            "memory/cache.md": memory(
                "Sessions live in Redis.\nIt is fast.\nWe know it well.",
                title="Sessions in Redis",
                type="decision",
            ),
            "memory/old.md": memory("Deploy by hand."),
            MENU: menu(3),
            JOURNAL: journal(150),
        },
    ),
    (
        "Bo",
        "2026-02-01T12:00:00Z",
        {
            "memory/ttl.md": hard_rule("Expire sessions", "See [[nowhere]].", rests_on="cache"),
            "memory/force.md": hard_rule("Never force-push", deny_commands='["git push --force*"]'),
            "memory/invoices.md": memory("Invoices are final.", module="billing", refs="[ENG-7]"),
            "memory/notepad.md": "# Größe\r\n\r\nSaved as Unicode.\r\n".encode("utf-16"),
            "memory/marked.md": "\ufeff" + memory("Has a byte order mark.", topic="files"),
            "memory/old.md": None,
            MENU: menu(4),
            JOURNAL: journal(151),
        },
    ),
    (
        "Cy",
        "2026-03-01T12:00:00Z",
        {
            "memory/cache.md": None,
            JOURNAL: journal(152),
            "memory/decisions/cache.md": memory(
                "Sessions live in Redis.\nIt is fast.\nWe know it well.\nIt is cheap.",
                title="Sessions in Redis",
                type="decision",
            ),
        },
    ),
    (
        "Ada",
        "2026-04-01T12:00:00Z",
        {
            "memory/postgres.md": memory(
                "Sessions live in Postgres.", type="decision", reverses="cache"
            ),
            "memory/bad.md": memory(tier="hrad"),
            ".jarvis/workflows/ship.yaml": "steps: [{id: tag, do: Tag it}, {id: tell, do: Say so}]",
            "pack/pack.yaml": 'name: platform\nversion: "1.0"\n',
            "pack/rules/drop.md": hard_rule(PACK_RULE, deny_commands='["dropdb *"]'),
            "pack/workflows/audit.yaml": "steps: [{id: read, do: Read the log, gate: approve}]",
            "pack/skills/audit/SKILL.md": memory("Read it.", name="audit", description="Audits"),
            "pack/providers.yaml": "ci: make\n",
        },
    ),
]
_DIARY = {
    "monday.md": memory("Met the auditors.\nThey liked it."),
    "menu.md": menu(5),
}
_GRAPH = {"type": "entity", "name": "Checkout", "entityType": "risk", "observations": ["Slow"]}
_WORK = (
    "graph import ../graph.jsonl --adopt",
    "module add search --description 'Finding products'",
    "note add 'Login hangs' --key login --kind gotcha --ref ENG-7",
    "note add 'Login hung on a lock' --key login",
    f"handoff save --now '{HANDOFF}' --done Cart --question When? --shared",
    "handoff save --decision 'One table' --reason Simpler",
    "handoff claim --for 1d",
    "provider set forge gh repository=example/shop",
    "skill add ../review",
    "workflow start ship",
    "workflow done --note v1",
    "agents task 'Moving sessions' --session first",
    "message send 'Leave the cart alone' --session second",
)


def start_project(machine, name):
    """A repository with some history, set up with `jarvis init` and published by its git hooks."""
    repo = machine.repository(name, machine.forge(name))
    for author, date, files in _HISTORY[:2]:
        repo.commit(files, author, date)
    repo.push("-u", "origin", "main")
    repo.jarvis("init", "--log-commits", *(f"--agent={agent}" for agent in AGENTS))
    for author, date, files in _HISTORY[2:]:
        repo.commit(files, author, date)
    repo.push("--no-verify", "origin", "main")  # one file is malformed on purpose
    repo.git("switch", "-c", "feature")
    repo.land({"memory/draft.md": "Carts expire."})
    repo.git("switch", "main")
    return repo


def sync(repo):
    """Sync exits 1 here, for the one malformed file."""
    report = repo.jarvis("sync", check=False)
    assert paths(report["rejected"]) == ["memory/bad.md"]
    return report


def sync_diary(machine):
    """A private, plain folder, which is project `diary`."""
    return machine.jarvis("sync", "--dir", machine.home / "diary", "--project", "diary")


def keep_diary(machine):
    write_files(machine.home / "diary", _DIARY)
    sync_diary(machine)
    write_files(machine.home / "diary", {"menu.md": menu(6)})
    sync_diary(machine)


def work_in(repo):
    """Everything that the database owns, and no file can bring back."""
    files = {"review/SKILL.md": memory(description="Reviews"), "graph.jsonl": json.dumps(_GRAPH)}
    write_files(repo.root.parent, files)
    hook(repo, "claude", "SessionStart", session_id="first")
    hook(repo, "codex", "SessionStart", session_id="second")
    run_all(repo, _WORK)


def hook(repo, agent, event, env=None, **fields):
    """The answer of the command that `init` wrote into the agent's settings, run as agents do."""
    [file] = repo.root.glob(
        f".{agent}/{'hooks' if agent in ('codex', 'cursor') else 'settings'}.json"
    )
    [group] = json.loads(file.read_text())["hooks"][event]
    [handler] = group.get("hooks", [group])
    stdin = json.dumps({"cwd": str(repo.root), "hook_event_name": event, **fields})
    # On a busy machine, 0.1.0 can use up its deadline on imports and answer from its snapshot.
    for _ in range(5):
        done = repo.run("sh", "-c", handler["command"], stdin=stdin, env=env)
        if "spine cannot be reached" not in done.stdout:
            break
    assert not done.stderr
    return json.loads(done.stdout or "null")


def context(answer):
    return answer["hookSpecificOutput"]["additionalContext"]
