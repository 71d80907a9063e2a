"""Where each agent keeps its transcripts, and how they state tokens."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jarvis_cli.costs.transcript import Tokens, Transcript
from jarvis_core import places


class Claude(Transcript):
    agent, signs = "claude", (b'"usage"', b'"cost-state"')
    _KEYS = (
        "input_tokens",
        "output_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
    )

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._names: dict[str, str] = {}

    def identify(self) -> None:
        self.folder = self.first(b'"cwd"').get("cwd")

    def take(self, line: dict[str, Any]) -> None:
        if line.get("type") == "cost-state":
            self.usd = round(line["totalCostUSD"], 6)
        elif line.get("type") == "assistant" and (usage := line["message"].get("usage")):
            # A forked session copies its parent's lines, and their `uuid` shows that.
            message = line["message"]["id"]
            name = self._names.setdefault(message, f"{message} {line.get('uuid', self.session)}")
            self.messages[name] = Tokens.of(usage, *self._KEYS)


class ClaudeSubagent(Claude):
    def __init__(self, path: Path, parent: Path) -> None:
        super().__init__(path)
        self.parent = Claude(parent)

    def identify(self) -> None:
        self.parent.identify()
        self.session, self.folder = self.parent.session, self.parent.folder


class Codex(Transcript):
    agent, signs = "codex", (b'"token_count"', b'"token_usage_record"')
    _KEYS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")

    def identify(self) -> None:
        about = self.first(b'"session_meta"').get("payload", {})
        self.session = about.get("session_id") or about.get("id") or self.session
        self.folder = about.get("cwd")

    def take(self, line: dict[str, Any]) -> None:
        """A fork's total includes its parent's, so records of single responses are preferred."""
        payload, total = line.get("payload", {}), str(self.path)
        if line.get("type") == "token_usage_record":
            self.messages.pop(total, None)
            name = f"{payload['thread_id']} {payload['response_id']}"
            self.messages[name] = Tokens.of(payload["usage"], *self._KEYS).less_cache()
        elif (
            payload.get("type") == "token_count" and payload["info"] and {*self.messages} <= {total}
        ):
            usage = payload["info"]["total_token_usage"]
            self.messages[total] = Tokens.of(usage, *self._KEYS).less_cache()


class Gemini(Transcript):
    agent, signs = "gemini", (b'"tokens"',)

    def identify(self) -> None:
        is_subagent = self.path.parent.name != "chats"
        own = self.first(b'"sessionId"').get("sessionId", self.session)
        self.session = self.path.parent.name if is_subagent else own
        named = places.read(str(self.path.parents[1 + is_subagent] / ".project_root"))
        self.folder = os.fsdecode(named).strip() or None

    def take(self, line: dict[str, Any]) -> None:
        if usage := line.get("tokens"):
            tokens = Tokens.of(usage, "input", "output", "cached").less_cache()
            # The other agents count thinking as output too.
            output = tokens.output + Tokens.of(usage, "thoughts")[0]
            self.messages[f"{self.session} {line['id']}"] = tokens._replace(output=output)


class Copilot(Transcript):
    agent, signs = "copilot", (b'"session.usage_record"',)
    _KEYS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")

    def identify(self) -> None:
        self.session = self.path.parent.name
        self.folder = self.first(b'"session.start"').get("data", {}).get("context", {}).get("cwd")

    def take(self, line: dict[str, Any]) -> None:
        if line.get("type") == "session.usage_record":
            self.messages[line["id"]] = Tokens.of(line["data"]["usage"], *self._KEYS).less_cache()


def on_this_machine(claudes_folders: list[Path]) -> Iterator[Transcript]:
    """`claudes_folders` are those that its hooks have named, in case it has several homes."""
    usual = _home("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*")
    for folder in dict.fromkeys(each.resolve() for each in (*claudes_folders, *usual)):
        for path in folder.glob("*.jsonl"):
            yield Claude(path)
            below = (folder / path.stem / "subagents").rglob("*.jsonl")
            yield from (ClaudeSubagent(each, path) for each in below)
    codex = _home("CODEX_HOME", ".codex")
    for name in ("sessions", "archived_sessions"):
        yield from map(Codex, (codex / name).rglob("rollout-*.jsonl"))
    for chats in _home("GEMINI_CLI_HOME", "").glob(".gemini/tmp/*/chats"):
        yield from map(Gemini, [*chats.glob("*.jsonl"), *chats.glob("*/*.jsonl")])
    yield from map(Copilot, _home("COPILOT_HOME", ".copilot").glob("session-state/*/events.jsonl"))


def _home(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual)
