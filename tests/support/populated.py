"""A project with a row in every table, for the tests that go by the catalogue."""

from tests.support.world import hard_rule, memory

MARK = "tq7_Confidential"


def populate(repo, call):
    """Every text holds MARK, so that a leak or a missed redaction shows."""
    repo.commit(
        {"memory/redis.md": memory(f"Redis\n{MARK}", type="decision", title=f"Use {MARK}")},
        date="2026-01-01T12:00:00Z",
    )
    repo.commit(
        {
            "memory/ttl.md": hard_rule(
                "TTL", f"See [[{MARK}]].", rests_on="redis", deny_commands=f'["{MARK} *"]'
            ),
            "memory/postgres.md": memory(
                f"Rows, in `{MARK}.py`", type="decision", reverses="redis"
            ),
            "memory/redis.md": memory("Redis\nOnce", type="decision"),
            ".jarvis/workflows/ship.yaml": f"steps: [{{id: tag, do: {MARK}}}]",
            f"{MARK}.py": "# Rows, as memory/postgres.md says.",
            "memory/bad.md": memory(tier=MARK),
        },
        author="Bo",
        date="2026-02-01T12:00:00Z",
    )
    repo.push("--no-verify", "origin", "main")
    repo.git("switch", "-c", "feature")
    repo.land({"memory/draft.md": f'A "draft" of {MARK}'})
    here = {"project": "shop"}
    call("add_term", sort="kind", name="risk", description=MARK)
    call(
        "import_graph",
        **here,
        origin="g",
        nodes=[{"name": "Cache", "kind": "risk", "observations": [MARK]}],
    )
    call("add_module", **here, name="billing", description=MARK)
    for text in (MARK, "Fixed"):
        call(
            "save_notes",
            **here,
            notes=[{"key": "login", "text": text, "refs": ["ENG-441"]}],
            request_id=text[:3],
        )
    call("save_handoff", **here, sections={"now": f"At {MARK}", "done": ["Cart"]}, shared=True)
    call("claim", **here, holder="one")
    call("check_in", **here, session="one", agent="claude", files=[MARK])
    call("send_message", **here, text=MARK)
    used = here | {"path": "memory/ttl.md", "session": "one", "delivered": 1, "bytes": 90}
    call("record_usage", uses=[used], sessions=[used], request_id="counts")
    call("set_provider", **here, capability="forge", tool=MARK)
    call("start_run", **here, workflow="ship", facts={"ticket": MARK})
    call("add_skill", **here, name="ship", files={"SKILL.md": {"text": MARK}})
    call("switch_skill", **here, name="ship", enabled=False)
