"""The six tools. Each makes one call to the spine and fits the answer to a model's context.

Their docstrings and parameters are what a model reads in `tools/list`: every word costs.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Annotated, Literal, TypedDict

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from pydantic import AfterValidator, Field

from jarvis_core import module, settings, worktree
from jarvis_core.client import Client
from jarvis_core.project import Checkout
from jarvis_core.rows.history import BlamedLine
from jarvis_core.rows.memories import Hit, Shown
from jarvis_core.untrusted import clip
from jarvis_core.usage import tally
from jarvis_core.vocabulary import NoteKind, Tier, Type
from jarvis_mcp import addresses, results
from jarvis_mcp.results import fitting
from jarvis_mcp.strict import refusals_shown
from jarvis_mcp.widget import reading

EVERY_PROJECT = "*"
# The graph's page puts this before an id to get a memory as HTML. No model is told of it, so it
# adds nothing to the tool list or to a model's results.
FOR_THE_APP = "ui://jarvis/"
PAGE = 30_000  # characters of a memory's text
_MOST_LINKS = 100
_MOST_CHANGED_LINES = 30
_MOST_FINDINGS = 100
_MOST_DESCRIBED_NODES = 60

Target = Annotated[
    str,
    Field(max_length=1200, description="An id from any result, a path or a title"),
    AfterValidator(addresses.target),
]
Project = Annotated[str | None, Field(max_length=100)]
Moment = Annotated[str | None, Field(description="2026-03-31, an ISO time, or ago: 7d")]


class _Cut(TypedDict):
    truncated: bool
    note: str | None


class Tools:
    def __init__(
        self, reader: Callable[[], Client], project: str | None, checkout: Checkout | None = None
    ) -> None:
        """`checkout` is where the agent works, if the server runs beside it."""
        self._reader, self._project, self._checkout = reader, project, checkout

    def search(
        self,
        query: Annotated[str, Field(max_length=2000)] = "",
        project: Project = None,
        tier: Tier | None = None,
        type: Type | None = None,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
        kind: NoteKind | None = None,
        ref: Annotated[str, Field(description="A ticket or commit")] = "",
        branch: str = "",
    ) -> Annotated[CallToolResult, results.Hits]:
        """Find the team's rules, decisions and notes by words or a question, best first.
        With kind, ref, branch or no query: only notes."""
        of_notes = {"kind": kind, "ref": ref.strip() or None, "branch": branch.strip() or None}
        if query and not query.strip() and not any(of_notes.values()):
            raise ToolError("`query` is blank. Give some words, or leave it out to list notes.")
        arguments = self._scope(project) | {
            "query": query.strip() or None,
            "max_results": limit + 1,
        }
        if query and not any(of_notes.values()):
            found = self._matching(query, arguments | {"tier": tier, "type": type})
        elif tier or type:
            raise ToolError(
                "Notes have no `tier` or `type`. For memories, give a `query`, "
                "and leave out `kind`, `ref` and `branch`."
            )
        else:
            with self._spine() as spine:
                found = spine.call("mcp_notes", **arguments, **of_notes)
        hits = fitting(_hit(each) for each in found[:limit])
        more = len(hits) < len(found) and "More match. Narrow the query or raise `limit`."
        return results.Hits(results=hits, **_cut(more)).as_result()

    def _matching(self, query: str, arguments: dict[str, object]) -> list[Hit]:
        """Any named argument of api.search may be among the `arguments`."""
        if self._checkout and arguments["project"] == self._project:
            arguments["module_in_use"] = module.in_use(self._checkout)
            arguments["working_branch"] = worktree.branch(self._checkout)
        if settings.get("semantic") == "yes":
            from jarvis_core import semantic

            with self._spine() as spine:
                arguments |= semantic.query_arguments(spine, query)
        with self._spine() as spine:
            return spine.call("mcp_search", arguments=arguments)

    def fetch(
        self,
        id: Target,
        as_of: Moment = None,
        offset: Annotated[int, Field(ge=0, description="To read on in a long text")] = 0,
    ) -> Annotated[CallToolResult, results.Document]:
        """Read one memory in full, with its status and links, now or as it was."""
        target = id.removeprefix(FOR_THE_APP)
        with self._spine() as spine:
            shown = spine.call(
                "mcp_fetch", target=target, project=self._home(None), as_of=as_of or None
            )
        if target != id:
            return _for_the_app(shown)
        body, end = shown["body"], offset + PAGE
        if offset > len(body):
            raise ToolError(f"`offset` is past the end: the text has {len(body)} characters.")
        if self._checkout and self._project and "path" in shown and not offset:
            # A hook sends this count on, so the server still writes nothing to the spine.
            tally.record(self._project, "read", [f"@{shown['project']}/{shown['path']}"])
        links = fitting(
            (
                results.Link.of(link, target=link.get("path") or link["target"])
                for link in shown["links"][:_MOST_LINKS]
            ),
            room=10_000,
        )
        cut = _cut(
            end < len(body) and f"The text has {len(body)} characters; go on with offset={end}.",
            len(links) < len(shown["links"]) and f"{len(links)} of {len(shown['links'])} links.",
        )
        description = shown["description"] or None
        return results.Document.of(
            shown,
            text=body[offset:end],
            url=addresses.url(shown, shown.get("commit") if as_of else None),
            metadata=results.Metadata.of(shown, links=links, description=description, **cut),
        ).as_result()

    def rules(
        self, project: Project = None, as_of: Moment = None
    ) -> Annotated[CallToolResult, results.Rules]:
        """The hard rules that bind all work on a project, now or as they were."""
        with self._spine() as spine:
            found = spine.call("mcp_rules", project=self._home(project), as_of=as_of or None)
        # Long texts are shortened so that every rule can be listed.
        length = _fair_share([len(rule["body"]) for rule in found], PAGE - 200 * len(found))
        rules = fitting(results.Rule.of(rule, text=clip(rule["body"], length)) for rule in found)
        cut = _cut(
            any(len(rule["body"]) > length for rule in found)
            and "Texts that end in … are shortened; `fetch` gives one whole.",
            len(rules) < len(found)
            and f"{len(rules)} of {len(found)} rules; `search` with tier=hard finds the rest.",
        )
        return results.Rules(rules=rules, **cut).as_result()

    def graph(
        self,
        id: Target | None = None,
        direction: Literal["around", "why", "impact"] = "around",
        depth: Annotated[int | None, Field(ge=1, le=50)] = None,
        project: Project = None,
        limit: Annotated[int, Field(ge=1, le=200)] = 80,
    ) -> Annotated[CallToolResult, results.Graph]:
        """Draw what a memory rests on (why), what rests on it (impact), or its neighbours.
        With no id, the project."""
        with self._spine() as spine:
            found = spine.call(
                "mcp_graph",
                target=id or None,
                project=self._home(project),
                direction=direction,
                depth=depth,
                max_nodes=limit,
            )
        described = len(found["nodes"]) <= _MOST_DESCRIBED_NODES
        nodes = fitting(
            results.Node.of(
                node, description=(described and clip(node["description"], 200)) or None
            )
            for node in found["nodes"]
        )
        ids = {node.id for node in nodes}
        # Edges that explain a status come first, in case the list is cut.
        ranked = sorted(found["edges"], key=lambda e: not (e["retires_as"] or e["carries_premise"]))
        between = (results.Edge.of(edge) for edge in ranked)
        edges = fitting((edge for edge in between if {edge.source, edge.to} <= ids), room=30_000)
        more = found["truncated"] or len(nodes) + len(edges) < len(found["nodes"]) + len(ranked)
        cut = _cut(more and "There is more. Raise `limit`, or start from another id.")
        return results.Graph.of(found, nodes=nodes, edges=edges, **cut).as_result()

    def history(
        self,
        id: Target | None = None,
        project: Project = None,
        since: Moment = None,
        limit: Annotated[int, Field(ge=1, le=100)] = 20,
    ) -> Annotated[CallToolResult, results.History]:
        """What was added, changed, decided or reversed, by whom, newest first.
        With an id, also who wrote each line. `status` is today's."""
        with self._spine() as spine:
            found = spine.call(
                "mcp_history",
                target=id or None,
                **self._scope(project),
                since=since or None,
                max_results=limit + 1,
                max_lines=_MOST_CHANGED_LINES + 1,
            )
        revisions = found["changes"][:limit]
        diffs = [_diff(revision["lines"]) for revision in revisions]
        changes = fitting(
            results.Change.of(revision, diff=diff or None)
            for revision, diff in zip(revisions, diffs, strict=True)
        )
        runs = _blame(found["blame"])
        blame = fitting(runs, room=10_000)
        cut = _cut(
            len(changes) < len(found["changes"])
            and "There are older changes. Raise `limit`, or give an id.",
            any(diff != "\n".join(r["lines"]) for r, diff in zip(revisions, diffs, strict=True))
            and "Diffs are shortened at …; `fetch` with `as_of` gives a version whole.",
            len(blame) < len(runs) and "Blame covers only the first lines.",
        )
        return results.History(changes=changes, blame=blame, **cut).as_result()

    def findings(
        self,
        project: Project = None,
        check: Annotated[
            str | None, Field(max_length=100, description="Such as stale_premise")
        ] = None,
    ) -> Annotated[CallToolResult, results.Findings]:
        """What needs attention: stale premises, contradictions, broken links, overdue checks."""
        with self._spine() as spine:
            found = spine.call(
                "mcp_findings",
                **self._scope(project),
                name=check or None,
                max_results=_MOST_FINDINGS + 1,
            )
        findings = fitting(results.Finding.of(finding) for finding in found[:_MOST_FINDINGS])
        more = len(findings) < len(found) and "There are more. Name a `check` or a `project`."
        return results.Findings(findings=findings, **_cut(more)).as_result()

    def _home(self, project: str | None) -> str | None:
        chosen = project or self._project
        return None if chosen == EVERY_PROJECT else chosen

    def _scope(self, project: str | None) -> dict[str, object]:
        """Covers all projects only if the call, or whoever started the server, asked for that."""
        everywhere = (project or self._project) == EVERY_PROJECT
        return {"project": self._home(project), "all_projects": everywhere}

    @contextmanager
    def _spine(self) -> Iterator[Client]:
        with refusals_shown():
            yield self._reader()


def _hit(found: Hit) -> results.Hit:
    """A memory's refs and date are left to `fetch`."""
    left_out: dict[str, object] = (
        {} if "note" in found else {"refs": [], "branches": [], "at": None}
    )
    return results.Hit.of(found, url=addresses.url(found), **left_out)


def _for_the_app(shown: Shown) -> CallToolResult:
    """Has the shape of `fetch`'s result, since a host checks that, and `reading` beside it."""
    metadata = results.Metadata.of(shown, links=[], description=None, truncated=False)
    result = results.Document.of(shown, text="", url=addresses.url(shown), metadata=metadata)
    content = result.model_dump(exclude_defaults=True) | {"reading": reading.of_shown(shown)}
    return CallToolResult(content=[], structured_content=content)


def _cut(*notes: str | bool) -> _Cut:
    said = " ".join(note for note in notes if isinstance(note, str))
    return {"truncated": bool(said), "note": said or None}


def _fair_share(lengths: list[int], room: int) -> int:
    """The length at which to clip texts so that they fit together, and short ones stay whole."""
    for place, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - place)):
            return max(share, 100)
        room -= length
    return PAGE


def _diff(lines: list[str]) -> str:
    shown = [clip(line, 300) for line in lines[:_MOST_CHANGED_LINES]]
    return "\n".join(shown + ["…"] * (len(shown) < len(lines)))


def _blame(lines: list[BlamedLine]) -> list[results.Blame]:
    """Groups neighbouring lines that one change wrote. Their text is left out; `fetch` has it."""
    runs = [list(run) for _, run in groupby(lines, lambda line: (line["commit"], line["at"]))]
    return [results.Blame.of(run[0], lines=f"{run[0]['line']}-{run[-1]['line']}") for run in runs]
