"""Keeps what a release offered importable from where it was. Jarvis itself uses none of it.

Importing `jarvis_core` puts the finder below in place. It loads nothing until an old name is used.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# Modules that moved. The old name gives the same module object as the new one.
MODULES = {
    "jarvis_cli.after_sync": "jarvis_cli.publishing.after_sync",
    "jarvis_cli.commands.connection": "jarvis_cli.commands.config",
    "jarvis_cli.mermaid": "jarvis_cli.formats.mermaid",
    "jarvis_cli.sync_hooks": "jarvis_cli.publishing.sync_hooks",
    "jarvis_cli.sync_report": "jarvis_cli.publishing.sync_report",
    "jarvis_cli.syncing": "jarvis_cli.publishing.syncing",
    "jarvis_core.local.state": "jarvis_core.local_state",
    "jarvis_mcp.http.credentials": "jarvis_signin.credentials",
    "jarvis_mcp.http.guards": "jarvis_signin.guards",
    "jarvis_mcp.oauth": "jarvis_signin.oauth",
    "jarvis_mcp.oauth.clients": "jarvis_signin.oauth.clients",
    "jarvis_mcp.oauth.endpoints": "jarvis_signin.oauth.endpoints",
    "jarvis_mcp.oauth.oidc": "jarvis_signin.oidc",
    "jarvis_mcp.oauth.pages": "jarvis_signin.oauth.pages",
    "jarvis_mcp.oauth.provider": "jarvis_signin.oauth.provider",
    "jarvis_mcp.oauth.sign_in": "jarvis_signin.oauth.sign_in",
    "jarvis_mcp.site": "jarvis_signin.site",
    "jarvis_signin.oauth.oidc": "jarvis_signin.oidc",  # for `from jarvis_mcp.oauth import oidc`
    "jarvis_mcp.untrusted": "jarvis_core.untrusted",
    "jarvis_hooks.agents": "jarvis_hooks.dialects.agents",
    "jarvis_hooks.command_line": "jarvis_hooks.guarding.bash.command_line",
    "jarvis_hooks.command_line_actions": "jarvis_hooks.guarding.command_line_actions",
    "jarvis_hooks.deadline": "jarvis_hooks.handlers.deadline",
    "jarvis_hooks.event": "jarvis_hooks.dialects.event",
    "jarvis_hooks.guards": "jarvis_hooks.guarding.guards",
    "jarvis_hooks.guards_snapshot": "jarvis_hooks.offline.guards_snapshot",
    "jarvis_hooks.install": "jarvis_hooks.installing.install",
    "jarvis_hooks.mcp_registration": "jarvis_hooks.installing.mcp_registration",
    "jarvis_hooks.pre_tool_use": "jarvis_hooks.handlers.pre_tool_use",
    "jarvis_hooks.session_end": "jarvis_hooks.handlers.session_end",
    "jarvis_hooks.session_start": "jarvis_hooks.handlers.session_start",
    "jarvis_hooks.sessions": "jarvis_hooks.presence.sessions",
    "jarvis_hooks.settings_file": "jarvis_hooks.installing.settings_file",
    "jarvis_hooks.skill": "jarvis_hooks.installing.skill",
    "jarvis_hooks.snapshot": "jarvis_hooks.offline.snapshot",
    "jarvis_hooks.user_prompt": "jarvis_hooks.handlers.user_prompt",
    "jarvis_hooks.work": "jarvis_hooks.presence.work",
    "jarvis_sync.authoring": "jarvis_sync.writing.authoring",
    "jarvis_sync.definitions": "jarvis_sync.definition_files.definitions",
    "jarvis_sync.definitions_check": "jarvis_sync.definition_files.definitions_check",
    "jarvis_sync.definitions_sync": "jarvis_sync.definition_files.definitions_sync",
    "jarvis_sync.discovery": "jarvis_sync.onboarding.discovery",
    "jarvis_sync.export": "jarvis_sync.exchange.export",
    "jarvis_sync.folder_blobs": "jarvis_sync.publishing.folder_blobs",
    "jarvis_sync.folder_source": "jarvis_sync.publishing.folder_source",
    "jarvis_sync.git_source": "jarvis_sync.publishing.git_source",
    "jarvis_sync.graph_file": "jarvis_sync.exchange.graph_file",
    "jarvis_sync.handoff_file": "jarvis_sync.exchange.handoff_file",
    "jarvis_sync.note_file": "jarvis_sync.exchange.note_file",
    "jarvis_sync.packs": "jarvis_sync.definition_files.packs",
    "jarvis_sync.packs_report": "jarvis_sync.definition_files.packs_report",
    "jarvis_sync.plan": "jarvis_sync.publishing.plan",
    "jarvis_sync.pre_push": "jarvis_sync.branches.pre_push",
    "jarvis_sync.preview": "jarvis_sync.branches.preview",
    "jarvis_sync.promotion": "jarvis_sync.branches.promotion",
    "jarvis_sync.publish": "jarvis_sync.publishing.publish",
    "jarvis_sync.reading.sections": "jarvis_sync.exchange.sections",
    "jarvis_sync.registration": "jarvis_sync.publishing.registration",
    "jarvis_sync.skills": "jarvis_sync.definition_files.skills",
    "jarvis_sync.skills_folder": "jarvis_sync.definition_files.skills_folder",
    "jarvis_sync.workflows": "jarvis_sync.definition_files.workflows",
}

# Names that left a module. Each key is the module's present name, and each value says where its
# names went. A name that was also changed is written as "module:new_name".
NAMES: dict[str, dict[str, str]] = {
    "jarvis_cli.options": {
        "as_target": "jarvis_cli.here",
        "branch_here": "jarvis_cli.here",
        "current_project": "jarvis_cli.here",
        "module_here": "jarvis_cli.here",
        "period": "jarvis_core.periods:parse",
        "project_here": "jarvis_cli.here",
        "session_here": "jarvis_cli.here",
    },
    "jarvis_cli.publishing.syncing": {
        "run": "jarvis_cli.everyday.sync",
        "everyday_options": "jarvis_cli.everyday.sync",
    },
    "jarvis_sync.definition_files.definitions": {"Row": "jarvis_core.rows.packs:Definition"},
    "jarvis_sync.reading.adr": {
        "STATUS_WORDS": "jarvis_sync.reading.status_words",
        "Statement": "jarvis_sync.reading.succession",
        "statements": "jarvis_sync.reading.succession",
        "read_status": "jarvis_sync.reading.status",
        "stated_status": "jarvis_sync.reading.status",
        "status_lines": "jarvis_sync.reading.by_line",
    },
    "jarvis_sync.reading.frontmatter": dict.fromkeys(
        ("MAX_DEPTH", "Mapping", "Value", "plain", "texts"), "jarvis_sync.reading.loose_yaml"
    ),
    "jarvis_sync.reading.links": {"gather": "jarvis_sync.reading.by_line"},
    "jarvis_sync.reading.markdown": {
        "MAX_SENTENCE": "jarvis_sync.reading.summary",
        "first_heading": "jarvis_sync.reading.by_line",
        "first_sentence": "jarvis_sync.reading.by_line",
        "heading_at": "jarvis_sync.reading.by_line",
        "targets": "jarvis_sync.reading.by_line",
    },
    "jarvis_sync.reading.memory_file": {
        "STATUSES": "jarvis_core.vocabulary",
        "TIERS": "jarvis_core.vocabulary",
        "TYPES": "jarvis_core.vocabulary",
        "default_tier": "jarvis_sync.reading.classification",
    },
    "jarvis_sync.publishing.plan": {"Entry": "jarvis_core.rows.publishing"},
    "jarvis_hooks.offline.guards_snapshot": {"Guard": "jarvis_core.rows.startup"},
    "jarvis_hooks.presence.sessions": {
        "check_in": "jarvis_hooks.presence.attendance",
        "name_in": "jarvis_hooks.dialects.event:own_session_of",
    },
    "jarvis_sync.exchange.note_file": {
        "Note": "jarvis_core.rows.notes:NewNote",
        "from_commit": "jarvis_sync.exchange.commit_note",
    },
    "jarvis_mcp.http.app": {
        "listen": "jarvis_mcp.http.running",
        "serve": "jarvis_mcp.http.running",
    },
    "jarvis_core.settings": {"spine_name": "jarvis_core.account"},
    "jarvis_cli.commands.config": {"connect_to": "jarvis_cli.commands.connect"},
    "jarvis_cli.app": {
        "hook": "jarvis_cli.commands.hook",
        "main": "jarvis_cli.command_line",
        "run": "jarvis_cli.command_line",
    },
    "jarvis_hooks.installing.install": {"program": "jarvis_hooks.installing.hook_entries"},
    "jarvis_core.local.spine": {"local_state": "jarvis_core.client"},
}


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, _MovedModule(name, __file__))
        if name in NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithMovedNames(name, spec.origin)
            return spec
        return None


class _MovedModule(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.name] = import_module(MODULES[self.name])


class _WithMovedNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def find(name: str) -> object:
            if name not in NAMES[self.name]:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            home, _, new_name = NAMES[self.name][name].partition(":")
            return getattr(import_module(home), new_name or name)

        vars(module)["__getattr__"] = find
        super().exec_module(module)


sys.meta_path.insert(0, _Finder())
