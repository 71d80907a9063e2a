"""Knows, from a path alone, the files in which coding agents keep their instructions and rules."""

from jarvis_core.light_typing import NamedTuple

# Each instruction file's path from the folder that it governs, and the tool that it was made for.
# The names are exact: `docs/agents.md` is a page about agents, and no tool loads it.
INSTRUCTION_FILES = {
    "AGENTS.md": None,
    "CLAUDE.md": "claude",
    ".claude/CLAUDE.md": "claude",
    "GEMINI.md": "gemini",
    ".github/copilot-instructions.md": "copilot",
    ".cursorrules": "cursor",
    ".windsurfrules": "windsurf",
    ".clinerules": "cline",
}
RULE_FOLDERS = {
    ".claude/rules": "claude",
    ".cursor/rules": "cursor",
    ".windsurf/rules": "windsurf",
    ".kiro/steering": "kiro",
    ".clinerules": "cline",
    ".github/instructions": "copilot",
}
TOOL_NAMES = {
    "claude": "Claude Code",
    "cline": "Cline",
    "copilot": "Copilot",
    "cursor": "Cursor",
    "gemini": "Gemini CLI",
    "kiro": "Kiro",
    "windsurf": "Windsurf",
}


class AgentFile(NamedTuple):
    is_instruction: bool  # else it lies in a rule folder
    tool: str | None  # a key of TOOL_NAMES; None for AGENTS.md, which many tools share
    scope: str  # the folder that it governs, such as "apps/web"; "" for the whole repository
    source: str  # what `sources` names to include it: the file itself, or its rule folder


def recognise(path: str) -> AgentFile | None:
    """What a file is to the agents. `path` is from the repository's root, with "/"."""
    rooted = "/" + path.lstrip("/")
    # A file in a rule folder is a rule whatever its name, so rule folders come first.
    folders = [(at, name) for name in RULE_FOLDERS if (at := rooted.find(f"/{name}/")) >= 0]
    if folders:
        at, name = min(folders)
        return AgentFile(False, RULE_FOLDERS[name], rooted[1:at], f"{rooted[:at]}/{name}"[1:])
    if names := [name for name in INSTRUCTION_FILES if rooted.endswith(f"/{name}")]:
        name = max(names, key=len)
        return AgentFile(True, INSTRUCTION_FILES[name], rooted[1 : -len(name) - 1], rooted[1:])
    return None


def is_instruction(path: str) -> bool:
    found = recognise(path)
    return found is not None and found.is_instruction
