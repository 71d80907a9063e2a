"""The lines of code that a push leaves citing a decision which it retires."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jarvis_core.client import Client
from jarvis_core.vocabulary import RETIRED
from jarvis_sync.branches import preview
from jarvis_sync.git.repository import Repository

if TYPE_CHECKING:
    from jarvis_core.rows.memories import Finding
    from jarvis_core.rows.publishing import Document, Source


def may_retire(document: Document, source: Source) -> bool:
    """Whether a file may retire a memory. Only a push of such a file waits for a preview."""
    relations = source["vocabulary"]["relations"]
    retiring = {relation["name"] for relation in relations if relation.get("retires_as")}
    linked = {link["relation"] for link in document["links"]}
    return document["status"] in RETIRED or bool(linked & retiring)


def still_citing(repo: Repository, client: Client, project: str, commit: str) -> list[Finding]:
    """The lines are read from the commit, so one that the same push mends is not listed."""
    findings = preview.on_the_spine(repo, client, project, commit, only="code_cites_retired")
    return [finding for finding in findings or () if finding.get("new")]
