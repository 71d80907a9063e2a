"""Every way to read what `work` stored, and how two sets of answers differ."""

import re

import mcp

from tests.mcp_readonly.serving import Session
from tests.upgrade.in_one_process import run_all
from tests.upgrade.work import hook

_MEMORIES = ("cache", "ttl", "force", "postgres", "invoices", "menu", "notepad", "marked")
HISTORY = (
    *(f"{command} {name}" for command in ("show", "blame") for name in _MEMORIES),
    *(f"{command} --project diary" for command in ("log", "blame menu", "blame monday")),
    *(f"show journal --as-of 2026-0{month}-15" for month in (1, 2, 3)),
    *("blame journal", "log"),
)
COMMANDS = (
    *HISTORY,
    *("log cache", "log --since 2026-02-15", "show cache --as-of 2026-01-15", "show checkout"),
    *("rules", "rules --as-of 2026-02-15", "list", "list --branch feature", "list --all-projects"),
    *("search 'where do sessions live'", "search crème", "search lock", "search final --ref ENG-7"),
    *("search auditors --all-projects", "check", "why ttl", "impact cache", "graph export"),
    *("vocab list", "handoff show --history", "handoff export", "note list", "note show login"),
    *("note timeline", "module list", "branch list", "agents", "message list", "guard list"),
    *("guard test 'dropdb shop'", "workflow list", "workflow show audit", "workflow next ship"),
    *("workflow runs --all", "provider list", "pack list", "pack diff", "skill list"),
    *("project list", "token list", "token grants", "status"),
)
_TOOLS = {
    "search": {"query": "sessions"},
    "rules": {},
    "history": {},
    "findings": {},
    "graph": {},
}
_GUARDED = {"command": "git push --force origin main"}
_HOOKS = {
    ("claude", "SessionStart"): {"session_id": "first"},
    ("claude", "SubagentStart"): {},
    ("codex", "SessionStart"): {},
    ("gemini", "SessionStart"): {},
    ("cursor", "sessionStart"): {},
    ("claude", "PreToolUse"): {"tool_name": "Bash", "tool_input": _GUARDED},
    ("codex", "PreToolUse"): {"tool_name": "Bash", "tool_input": _GUARDED},
    ("gemini", "BeforeTool"): {"tool_name": "run_shell_command", "tool_input": _GUARDED},
    ("cursor", "beforeShellExecution"): _GUARDED,
}
# The last migration's number, and when an agent last ran a hook.
_MEANT_TO_MOVE = re.compile(r"/status/answer/migration|/agents/answer/\d+/seen_at")
# A guard's denial, and the text at an agent's start, may go on to say more.
_MAY_GO_ON = ("reason", "systemmessage", "agent_message", "user_message", "context")


def everything(repo, env=None):
    return hooks(repo, env) | run_all(repo, COMMANDS, env) | tools(repo, env)


def hooks(repo, env=None):
    answers = {
        f"{agent} {event}": hook(repo, agent, event, env, **fields)
        for (agent, event), fields in _HOOKS.items()
    }
    assert all(answers.values()), answers
    return answers


def tools(repo, env=None):
    async def ask(client):
        results = {name: await client.call_tool(name, given) for name, given in _TOOLS.items()}
        first = results["search"].structured_content["results"][0]
        results["fetch"] = await client.call_tool("fetch", {"id": first["id"]})
        assert not any(result.is_error for result in results.values()), results
        return {f"MCP {name}": result.structured_content for name, result in results.items()}

    server = mcp.StdioServerParameters(
        command="jarvis", args=["mcp"], cwd=repo.root, env=repo.machine.env | (env or {})
    )
    return Session(lambda: mcp.stdio_client(server)).run(ask)


def differences(before, after, place=""):
    """A line for each value that changed or went. A new key is no difference."""
    if place.endswith("skill list/answer"):  # the starter skills come with the code
        before, after = ([s for s in each if s["origin"] != "starter"] for each in (before, after))
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if not (isinstance(before, dict) and isinstance(after, dict)):
        is_same = before == after or _MEANT_TO_MOVE.fullmatch(place)
        if place.lower().endswith(_MAY_GO_ON) and before and after:
            is_same = after.startswith(before)
        return [] if is_same else [f"{place} was {before!r}, and is {after!r}"]
    lines = [f"{place}/{key} is gone" for key in before if key not in after]
    for key in before.keys() & after.keys():
        lines += differences(before[key], after[key], f"{place}/{key}")
    return sorted(lines)
