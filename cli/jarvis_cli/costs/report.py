"""The page of `jarvis stats --cost`."""

from jarvis_cli.costs.sessions import Cost, hit_ratio
from jarvis_cli.output import count, flow, local_time, table

_HEADERS = ["Date", "Agent", "Session", "Input", "Output", "Cache read", "Write", "Hits", "USD"]


def print_page(sessions: list[Cost], scope: str) -> None:
    empty = f"Claude Code, Codex, Gemini CLI and Copilot CLI have kept no session {scope}."
    table(_HEADERS, map(_row, sessions), empty)
    if not sessions:
        return
    ratio = hit_ratio(sessions)
    verdict = "healthy" if ratio > 0.8 else "not healthy" if ratio < 0.5 else "middling"
    flow(
        f"\nIn {count(len(sessions), 'session')} {scope}, {ratio:.0%} of all input was read from "
        f"the cache, which is {verdict}. Over 80% is healthy, and under 50% is not."
    )
    if ratio < 0.5:
        flow("Short sessions, long pauses and a change of model or tools all lower it.")
    if priced := [each["usd"] for each in sessions if each["usd"] is not None]:
        flow(f"The transcripts give a price for {len(priced):,} of them: ${sum(priced):,.2f}.")


def _row(cost: Cost) -> list[str]:
    tokens = (cost["input"], cost["output"], cost["cache_read"], cost["cache_write"])
    return [
        local_time(cost["at"], "%Y-%m-%d"),
        cost["agent"],
        cost["session"][:8],
        *(f"{each:,}" for each in tokens),
        f"{cost['cache_hit_ratio']:.0%}",
        "" if cost["usd"] is None else f"{cost['usd']:.2f}",
    ]
