"""The TypedDicts of jarvis_core.rows say what a real spine returns."""

import pkgutil
import re
import subprocess
import sys
from collections import defaultdict
from types import SimpleNamespace, UnionType
from typing import (
    Any,
    Literal,
    Union,
    get_args,
    get_origin,
    get_overloads,
    get_type_hints,
    is_typeddict,
)

import pytest
from mcp.server.auth.provider import AuthorizationParams

import jarvis_hooks.handlers
from jarvis_core import contract, tokens
from jarvis_core.rows import access, handoffs, memories, publishing
from jarvis_core.rows.calls import Call
from jarvis_sync.definition_files import skills
from jarvis_sync.reading import memory_file
from tests.support.populated import MARK, populate
from tests.support.world import hard_rule, write_files

# The overloads have no implementation to ask with, and only its name is used.
CALL = SimpleNamespace(__module__=Call.__module__, __qualname__="Call.__call__")
RETURNS = {
    function: hints["return"]
    for hints in map(get_type_hints, get_overloads(CALL))
    for function in get_args(hints["f"])
}
STEPS = """steps:
  - {id: review, gate: approve, uses: forge.review, when: {project: "*"}, unless: {project: x}}
  - {id: tag, do: Tag it}
"""
FILES = {
    ".jarvis/workflows/release.yaml": STEPS,
    "memory/a.md": hard_rule("A", from_note="a"),
    "memory/narrow.md": hard_rule(
        "Narrow",
        deny_commands='["git push *"]',
        deny_paths='["gen/**"]',
        on_branches="[main]",
        except_commands='["git push --dry-run"]',
        except_paths='["gen/README.md"]',
        released_in='["v*"]',
    ),
    "memory/adr/0001-files.md": "# 1. Files\n\nStatus: Superseded by ADR-2",
    "memory/adr/0002-tables.md": "# 2. Tables\n\nStatus: Accepted",
    "memory/adr/0003-queues.rst": "Queues\n======",
}


class Witness:
    """Compares each answer with its type, and remembers which functions and keys it has seen."""

    def __init__(self):
        self.functions, self.keys = set(), defaultdict(set)

    def of(self, client):
        def call(function, **arguments):
            answer = client.call(function, **arguments)
            self.compare(answer, RETURNS[function], function)
            self.functions.add(function)
            return answer

        return call

    def compare(self, value, shape, place):
        origin, parts = get_origin(shape), get_args(shape)
        if is_typeddict(shape):
            hints = get_type_hints(shape)
            assert shape.__required_keys__ <= value.keys() <= hints.keys(), f"{place}: {shape}"
            self.keys[shape] |= value.keys()
            for key, item in value.items():
                self.compare(item, hints[key], f"{place}.{key}")
        elif origin in (Union, UnionType) and type(None) in parts:
            if value is not None:
                self.compare(value, parts[0], place)
        elif origin in (list, dict):
            assert isinstance(value, origin), place
            for item in value.values() if origin is dict else value:
                self.compare(item, parts[-1], f"{place}[]")
        elif origin is Literal:
            assert value in parts, place
        elif shape is not Any:
            assert isinstance(value, int | float if shape is float else shape), place


def rows_in(shape):
    """Every TypedDict that a type is made of."""
    parts = get_type_hints(shape).values() if is_typeddict(shape) else get_args(shape)
    return ({shape} if is_typeddict(shape) else set()).union(*map(rows_in, parts))


def test_every_api_function_has_a_return_type():
    names = re.findall(r'(?m)^function api\."?(\w+)', "\n".join(contract.expected()["objects"]))
    assert set(RETURNS) == set(names), "List it in core/jarvis_core/rows/calls.py."


@pytest.mark.parametrize("row", [{"saved": "1"}, {"saved": None}, {}, {"saved": 1, "more": 2}])
def test_a_row_that_has_drifted_is_noticed(row):
    with pytest.raises(AssertionError):
        Witness().compare(row, memories.SavedEmbeddings, "row")


def test_the_reader_makes_the_document_that_the_spine_stores(team):
    text = hard_rule("TTL", "See [[redis]].", deny_commands='["rm *"]').encode()
    document = memory_file.read("ttl.md", text, memory_file.Vocabulary()).document
    Witness().compare(document, publishing.Document, "document")
    columns = team.sql(
        "select attname from pg_attribute where attrelid = 'jarvis.document'::regclass"
    )
    assert document.keys() == {name for (name,) in columns}


def test_the_spine_returns_the_rows_as_they_are_typed(team, machine):
    witness = Witness()
    call, owner = witness.of(team.writer), witness.of(team.owner)
    repo = machine.repository("shop", machine.forge())
    repo.jarvis("init")
    team.call("save_notes", project="shop", notes=[{"key": "a", "text": "A"}])
    call("startup", project="shop", branch="main")  # while there is no handoff
    write_files(repo.root, FILES)
    populate(repo, call)

    def in_shop(function, **arguments):
        return call(function, project="shop", **arguments)

    def as_owner(function, **arguments):
        return owner(function, workspace=team.name, **arguments)

    read_memories(call, in_shop)
    work(in_shop)
    run_workflows(witness.of(team.client("writer", person="bo")), in_shop)
    sign_in(witness.of(team.client("oauth")), owner, as_owner)
    publish(call, in_shop, as_owner)

    assert witness.functions >= {name for name, shape in RETURNS.items() if shape is not object}
    unseen = {
        f"{row.__name__}.{key}"
        for row in set().union(*map(rows_in, RETURNS.values()))
        for key in get_type_hints(row)
        if not any(key in keys for seen, keys in witness.keys.items() if is_alike(seen, row))
    }
    assert unseen == set(), "No answer had these keys. Remove them, or make a call that gives them."


def is_alike(seen, row):
    """Rows with one base share its optional keys, so a key that one has shown counts for all."""
    bases = [
        get_type_hints(base).keys() for base in (memories.Card, access.Status, handoffs.Handoff)
    ]
    return seen is row or any(
        all(base <= get_type_hints(each).keys() for each in (seen, row)) for base in bases
    )


def read_memories(call, in_shop):
    for function in ("projects", "vocabulary", "mcp_status", "mcp_project", "embedded_models"):
        call(function)
    for function in ("status", "rules", "mcp_rules", "log", "check", "export_memories", "export_graph", "graph", "modules", "startup"):  # fmt: skip
        assert in_shop(function), function
    for target in ("ttl", "Cache", "note:login"):
        in_shop("show", target=target)
        in_shop("mcp_fetch", target=target)
    in_shop("show", target="ttl", as_of="2026-03-01")
    in_shop("rules", as_of="2026-03-01")
    in_shop("list", branch="feature")
    in_shop("search", query=f"{MARK} fixed", branch="feature")
    in_shop("recall", words="ENG-441 and ADR-1")
    call("mcp_search", arguments={"query": "redis"})
    in_shop("mcp_notes")
    in_shop("blame", target="redis")
    in_shop("why", target="ttl")
    in_shop("save_notes", notes=[{"text": "Scoped", "files": ["cart.py"]}])
    in_shop("file_cues")
    in_shop("impact", target="redis")
    in_shop("citing_code", target="postgres")
    in_shop("code_facts")
    in_shop("graph_view")
    in_shop("graph_view", target="ttl")
    for function in ("overview", "memories", "changes", "findings", "use"):
        in_shop(f"page_{function}")
    in_shop("page_memories", query=f"{MARK} cache")
    in_shop("page_memory", target="redis")
    in_shop("page_memory_findings", target="ttl")
    in_shop("page_changes", target="redis")
    in_shop("mcp_graph", target="ttl", direction="around", max_nodes=10)
    in_shop("mcp_history", target="redis", max_results=10, max_lines=10)
    in_shop("mcp_findings", max_results=10)
    in_shop("acceptances", accept={"dangling_link": ["a"], "no_check": []})
    in_shop("unembedded", model="small")
    call("save_embeddings", model="small", memories=[])


def work(in_shop):
    in_shop("module", name="Billing")
    in_shop("save_notes", notes=[{"key": "login", "story_of": "login", "text": "Story"}])
    in_shop("note", key="login")
    in_shop("retire_note", key="login")
    in_shop("set_task", session="one", task="Cart")
    in_shop("check_in", session="one", agent="claude")
    in_shop("heartbeat", session="one")
    in_shop("unsaved", session="one")
    in_shop("rule_news", known=[])
    in_shop("stats")
    old = {"text": "Basket", "date": "2020-01-01"}
    sections = {"now": "On", "done": [old], "decisions": [old], "questions": ["Why?"]}
    in_shop("save_handoff", sections=sections)
    done = {"commits": [{"commit": "a" * 40, "subject": "Cart"}], "files": ["cart.py"]}
    in_shop("close_session", session="two", started_at="2100-01-01", work=done)
    in_shop("prune_handoff")
    in_shop("save_handoff", sections={"done": ["Logged"]})
    in_shop("handoff", history=True)
    for function in ("handoffs", "notes", "timeline", "agents", "messages", "open_branches"):
        in_shop(function)


def run_workflows(as_bo, in_shop):
    for function in ("providers", "workflows", "runs"):
        in_shop(function)
    in_shop("workflow", name="release")
    in_shop("start_run", workflow="release")
    as_bo("approve_step", project="shop", run="release")
    for function in ("run", "finish_step", "cancel_run"):
        in_shop(function, run="release")


def sign_in(oauth, owner, as_owner):
    principal = as_owner("create_principal", name="chat", role="mcp")["id"]
    token, request, code, bearer = (tokens.digest(f"{principal}{n}") for n in range(4))
    owner("record_token", principal=principal, digest=token)
    home = "https://chat.example.com/"
    asked = AuthorizationParams(
        state=None,
        scopes=[],
        code_challenge="c",
        redirect_uri=home,
        redirect_uri_provided_explicitly=True,
    )
    oauth("oauth_status")
    oauth("oauth_register", client="chat", metadata={"client_name": "Chat"})
    oauth("oauth_client", client="chat")
    stored = asked.model_dump(mode="json", exclude={"resource"})
    oauth("oauth_begin", client="chat", resource=home, request=stored, digest=request)
    oauth("oauth_lookup", kind="request", digest=request)
    oauth("oauth_consent", request=request, code=code, person="chat", sealed="s")
    oauth("oauth_lookup", kind="code", digest=code)
    oauth("oauth_exchange", kind="code", digest=code, access=bearer)
    oauth("oauth_bearer", digest=bearer)
    as_owner("principals")
    owner("assign_unclaimed", person="ada")
    as_owner("grants")
    as_owner("end_grants", person="chat")


def publish(call, in_shop, as_owner):
    source = in_shop("source")
    in_shop("source", folder="never-synced", machine="m")
    in_shop("manifest")
    in_shop("drafts", branch="feature")
    document = memory_file.read("ttl.md", b"No longer hard.", memory_file.Vocabulary()).document
    changes = [{"path": "memory/ttl.md", "blob": "b" * 40, "document": document}]
    in_shop("save_drafts", branch="feature", files=changes)
    in_shop("preview_drafts", branch="feature")
    in_shop("preview", steps=[])
    citing = {"files": {"a.py": [{"line": 1, "cited_path": "memory/ttl.md", "sense": "plain"}]}}
    merged = {"steps": [{"changes": changes}], "finish": {"code": citing}, "touched": {"a.py": []}}
    in_shop("diff", unmerged={"steps": []}, merged=merged)
    published = in_shop("publish", generation=source["generation"], steps=[{"changes": changes}])
    rule = {"path": "memory/gone.md", "blob": "c" * 40}
    gone = {"line": 1, "form": "anchor", "written": "a.py", "path": "a.py", "is_there": False}
    steps = [{"changes": [rule | {"document": document | {"tier": "hard"}}]}]
    finish = {"head": source["head"], "code": {"memories": [rule | {"mentions": [gone]}]}}
    in_shop("publish", generation=published["generation"], steps=steps, finish=finish)
    in_shop("startup")
    in_shop("promote", branch="feature")
    call("register_repository", names=["other"], branch="main", checkout="other")

    as_owner("add_pack", project="shop", name="base", folder="base")
    files = in_shop("definitions", in_full=True)["files"]
    call("vet_definitions", files=files)
    call("publish_definitions", project="base", head=source["head"], files=files, keep=[])
    call("save_personal_workflows", machine="m", files=files, keep=[])
    call("packs")
    call("pack_exceptions")
    main = skills.read("tag", "SKILL.md", b"---\ndescription: Tags\n---\n", executable=False)
    in_shop("add_skill", name="tag", files={"SKILL.md": main})
    in_shop("skills", with_files=True)
    in_shop("remove_skill", name="tag")
    as_owner("set_project", project="shop", is_global=True)
    call("startup", project="other")
    as_owner("redact", secrets=["in no row at all"], reason="A leak")


def test_neither_the_hooks_nor_sync_spend_time_on_importing_the_rows():
    handlers = pkgutil.iter_modules(jarvis_hooks.handlers.__path__, "jarvis_hooks.handlers.")
    modules = [each.name for each in handlers]
    modules += [
        "jarvis_hooks.offline.rules_page",
        "jarvis_cli.everyday.sync",
        "jarvis_cli.publishing.sync_hooks",
    ]
    script = f"import sys, {', '.join(modules)}; print('jarvis_core.rows' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
