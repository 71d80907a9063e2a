"""Starts `jarvis serve` on the default install, and runs pages.cjs against it."""

import re
from pathlib import Path

from ci.browser import node_environment
from tests.support.serving import served
from tests.support.world import hard_rule, memory

SCRIPT = Path(__file__).parent / "pages.cjs"
LONG = "Unbroken" * 30
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
WIDE = f"""{LONG} {MARKUP} ![a picture](http://127.0.0.1:1/a.png) [run](javascript:alert(3)) [[gone]]

> A quote, and `code`.

| {LONG} | b |
|---|--:|
| 1 | 2 |

    {LONG}
"""
SHOP = {
    "memory/redis.md": memory(title="Sessions live in Redis", type="decision"),
    "memory/postgres.md": memory("Rows outlast a failover.", title="Sessions live in Postgres", reverses="redis"),
    "memory/ttl.md": hard_rule("Expire by TTL", rests_on="redis", deny_commands='["rm *"]'),
    "memory/wide.md": hard_rule(f'"{LONG} {MARKUP}"', WIDE, owner=LONG),
    f"{LONG}.py": "# See memory/wide.md",
}  # fmt: skip


def test_the_pages_work_in_a_browser(laptop):
    laptop.env["JARVIS_TRANSPORT"] = "direct"
    repo = laptop.repository("shop", laptop.forge())
    repo.jarvis("init")
    repo.land(SHOP)
    repo.land({"memory/wide.md": SHOP["memory/wide.md"].replace("A quote", "One quote")})
    repo.jarvis("note", "add", WIDE, "--key", "long", "--ref", LONG[:60])
    repo.jarvis("handoff", "save", "--now", WIDE, "--done", LONG)
    repo.startup(session_id="one")
    token = repo.jarvis("token", "create", "--name", "bo", "--role", "reader")["token"]

    with served(laptop, cwd=repo.root) as server:
        given = node_environment() | {"SIGN_IN": server.about["sign_in"], "TOKEN": token}
        report = laptop.run("node", "--test-reporter=tap", SCRIPT, env=given).stdout
    declared = len(re.findall(r"^test\(", SCRIPT.read_text(), re.MULTILINE))
    assert f"# pass {declared}\n" in report, report
