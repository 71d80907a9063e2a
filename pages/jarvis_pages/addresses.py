"""The address of each page, and of a file or a commit on its forge."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

from jarvis_mcp.addresses import FILE_PAGES

_COMMIT_PAGES = {"gitlab": "-/commit", "bitbucket": "commits"}


def at(path: str, /, **query: object) -> str:
    """Empty values are left out of the query."""
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def project(name: str, page: str = "", /, **query: object) -> str:
    return at(f"/p/{quote(name, safe='')}/{page}".removesuffix("/"), **query)


def memory(card: Mapping[str, Any], view: str = "", /, **query: object) -> str:
    if card.get("note"):
        return project(card["project"], "note", key=card["key"])
    return project(card["project"], f"memories/{card['id']}/{view}", **query)


def named(in_project: str, target: str, /, **query: object) -> str:
    """Leads to the memory that a link with this target would lead to."""
    return project(in_project, f"find/{quote(target, safe='/@:')}", **query)


def local(address: str) -> str:
    """The address if it is a page of this server, and otherwise the front page."""
    return address if re.fullmatch(r"/(?![/\\])[!-~]{0,2000}", address) else "/"


def file(source: Mapping[str, Any], path: str, line: int | None = None) -> str | None:
    """None unless `source` has the `remote` and `branch` of a forge whose addresses we know."""
    forge = _forge(source)
    if forge is None or not source.get("branch"):
        return None
    address = f"https://{quote(source['remote'])}/{FILE_PAGES[forge]}/"
    mark = "lines-" if forge == "bitbucket" else "L"
    return address + quote(f"{source['branch']}/{path}") + (f"#{mark}{line}" if line else "")


def commit(source: Mapping[str, Any], commit_id: str) -> str | None:
    forge = _forge(source)
    pages = _COMMIT_PAGES.get(forge or "", "commit")
    return forge and f"https://{quote(source['remote'])}/{pages}/{quote(commit_id)}"


def _forge(source: Mapping[str, Any]) -> str | None:
    remote: str = source.get("remote") or ""
    name = remote.partition(".")[0]
    return name if name in FILE_PAGES and "/" in remote else None
