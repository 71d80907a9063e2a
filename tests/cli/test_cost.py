"""`stats --cost` on awkward transcripts. tests/agents/test_cost.py has the agents' real ones."""

import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout

import pytest

from jarvis_cli.commands.stats import stats
from jarvis_core import checkouts
from tests.support.world import write_files

COUNTS = ("input", "output", "cache_read", "cache_write")


def answer(name, output=20, **line):
    usage = {"input_tokens": 10, "output_tokens": output, "cache_read_input_tokens": 90}
    return {"type": "assistant", "uuid": name, "message": {"id": name, "usage": usage}} | line


class World:
    def __init__(self, clone):
        self.clone, self.here = clone, {"cwd": str(clone.root)}

    def write(self, path, *lines, end="", age=0):
        text = "".join(f"{e if isinstance(e, str) else json.dumps(e)}\n" for e in lines) + end
        file = write_files(self.clone.machine.home, {path: text}) / path
        os.utime(file, (file.stat().st_mtime - age,) * 2)

    def run(self, **options):
        out, err = io.StringIO(), io.StringIO()
        with self.clone.inside(), redirect_stdout(out), redirect_stderr(err):
            stats(cost=True, **options)
        self.warnings = err.getvalue()
        return out.getvalue()

    def costs(self, **options):
        found = json.loads(self.run(as_json=True, **options))
        return {each["session"]: [each[name] for name in COUNTS] for each in found}


@pytest.fixture
def world(laptop):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"):
        laptop.env[variable] = ""
    clone = laptop.repository()
    clone.commit({".jarvis.toml": 'project = "shop"\n'})
    return World(clone)


def test_each_message_counts_once_and_a_cut_last_line_is_normal(world):
    first = [answer("a", 1, **world.here), answer("a", uuid="a2")]
    price = {"type": "cost-state", "totalCostUSD": 1.5}
    world.write(".claude/projects/p/one.jsonl", *first, price, end='{"usage": {"inp', age=60)
    world.write(".claude/projects/p/one/subagents/agent-1.jsonl", answer("b"), age=60)
    world.write(".claude/projects/p/fork.jsonl", *first, answer("c"))
    world.write(".claude/projects/p/old.jsonl", answer("d", **world.here), age=40 * 86400)
    world.write(".claude/projects/q/other.jsonl", answer("e", cwd=str(world.clone.machine.home)))
    assert world.costs() == {"fork": [10, 20, 90, 0], "one": [20, 40, 180, 0]}
    assert world.warnings == ""
    assert (list(world.costs(last=1)), list(world.costs(since="9w"))[-1]) == (["fork"], "old")
    page = world.run()
    assert "90% of all input was read from the cache, which is healthy" in page
    assert "a price for 1 of them: $1.50" in page


def test_cached_tokens_are_taken_out_of_an_input_that_includes_them(world):
    def total(tokens):
        usage = {"input_tokens": tokens, "cached_input_tokens": 30, "output_tokens": 5}
        return {"payload": {"type": "token_count", "info": {"total_token_usage": usage}}}

    about = {"type": "session_meta", "payload": {"id": "cx", **world.here}}
    idle = {"payload": {"type": "token_count", "info": None}}
    world.write(".codex/sessions/2026/01/02/rollout-1.jsonl", about, total(50), total(100), idle)
    said = {"id": "m", "tokens": {"input": 100, "output": 5, "cached": 30, "thoughts": 2}}
    world.write(".gemini/tmp/shop/.project_root", str(world.clone.root))
    world.write(".gemini/tmp/shop/chats/session-1.jsonl", {"sessionId": "gm"}, said, said)
    assert world.costs() == {"cx": [70, 5, 30, 0], "gm": [70, 7, 30, 0]}
    assert "which is not healthy" in (page := world.run())
    assert "$" not in page


def test_damage_is_named_and_the_rest_is_counted_in_the_folder_that_a_hook_named(world):
    world.write("work/one.jsonl", answer("a"), '{"usage": cut', answer("b", "many"))
    world.write(".codex/sessions/rollout-1.jsonl", {"type": "session_meta", "payload": 7})
    with world.clone.inside():
        transcript = str(world.clone.machine.home / "work/one.jsonl")
        checkouts.record(world.clone.root, "shop", "claude", transcript)
    assert world.costs() == {"one": [10, 20, 90, 0]}
    assert "one.jsonl: 2 lines could not be read" in world.warnings
    assert "rollout-1.jsonl is not counted" in world.warnings
