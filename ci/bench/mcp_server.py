"""Talks to an MCP server over stdio. No SDK, whose own work would count against both sides."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from ci.bench.work import PROJECT, expect
from ci.stage import Stage

Search = Callable[[str], float]  # given a query, finds something and returns its seconds

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


@contextmanager
def searching(
    scene: Stage, command: list[str | Path], tool: str, arguments: Callable[[str], dict[str, Any]]
) -> Iterator[Search]:
    pipe, numbers = subprocess.PIPE, count()
    with subprocess.Popen(
        command, cwd=scene.folder, env=scene.environment, stdin=pipe, stdout=pipe, text=True
    ) as server:

        def tell(**message: Any) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method: str, parameters: dict[str, Any]) -> dict[str, Any]:
            tell(id=(number := next(numbers)), method=method, params=parameters)
            answers = map(json.loads, server.stdout or ())
            answer: dict[str, Any] = next((a for a in answers if a.get("id") == number), {})
            expect("result" in answer, f"{method} got {answer or 'no answer'} from {command[-2:]}.")
            return dict(answer["result"])

        def search(query: str) -> float:
            started = time.perf_counter()
            result = ask("tools/call", {"name": tool, "arguments": arguments(query)})
            took = time.perf_counter() - started
            expect(result.get("structuredContent", {}).get("results"), f'"{query}" got {result}.')
            return took

        try:
            ask("initialize", _HELLO)
            tell(method="notifications/initialized")
            yield search
        finally:
            server.terminate()


@contextmanager
def jarvis(scene: Stage) -> Iterator[Search]:
    with searching(
        scene, ["jarvis", "mcp"], "search", lambda query: {"query": query, "project": PROJECT}
    ) as search:
        yield search


@contextmanager
def qmd(scene: Stage, command: list[str | Path]) -> Iterator[Search]:
    def by_keyword(query: str) -> dict[str, Any]:
        return {"searches": [{"type": "lex", "query": query}], "rerank": False, "limit": 10}

    with searching(scene, [*command, "mcp"], "query", by_keyword) as search:
        yield search
