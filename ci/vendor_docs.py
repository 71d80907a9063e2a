"""Opens a GitHub issue for each memory that is due to be verified, unless one is open already.

    jarvis check --ref HEAD --json | python ci/vendor_docs.py

It needs only the standard library, so it can be copied into any repository with its workflow.
"""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

Finding = dict[str, Any]  # one entry of `jarvis check --json`


class GitHub:
    def __init__(self, api: str, repository: str, token: str) -> None:
        self._api, self._token = api.rstrip("/"), token
        self._issues = f"{self._api}/repos/{repository}/issues"

    def open_issues(self) -> Iterator[dict[str, Any]]:
        url: str | None = f"{self._issues}?state=open&per_page=100"
        while url:
            page, links = self._request(url)
            yield from (issue for issue in page if "pull_request" not in issue)
            following = re.search(r'<([^>]+)>;\s*rel="next"', links)
            url = following[1] if following else None
            if url and not url.startswith(f"{self._api}/"):
                sys.exit(f"The next page of issues is not at {self._api}, so none was opened.")

    def open(self, title: str, body: str) -> str:
        return str(self._request(self._issues, {"title": title, "body": body})[0]["html_url"])

    def _request(self, url: str, body: dict[str, str] | None = None) -> tuple[Any, str]:
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = Request(url, json.dumps(body).encode() if body else None, headers)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        with urlopen(request, timeout=30) as response:
            return json.load(response), response.headers.get("Link", "")


def marker(finding: Finding) -> str:
    """A hidden mark in the issue's body, which identifies the issue even if it is retitled."""
    digest = hashlib.sha256(f"{finding['project']}/{finding['subject']}".encode()).hexdigest()
    return f"<!-- jarvis:verification_due:{digest[:16]} -->"


def open_due(github: GitHub, findings: list[Finding]) -> None:
    due = {marker(each): each for each in findings if each["check"] == "verification_due"}
    bodies = "\n".join(issue["body"] or "" for issue in github.open_issues()) if due else ""
    for mark, finding in due.items():
        if mark not in bodies:
            path = finding["subject"]
            body = f"`{path}` {finding['detail']}.\n\n{finding['remedy']}\n\n{mark}"
            print(f"Opened {github.open(f'Verify {path}'[:250], body)} for {path}")
    print(f"{len(due)} due.")


def main() -> None:
    try:
        github = GitHub(
            os.environ.get("GITHUB_API_URL", "https://api.github.com"),
            os.environ["GITHUB_REPOSITORY"],
            os.environ["GITHUB_TOKEN"],
        )
    except KeyError as missing:
        sys.exit(f"{missing} is not set. This runs in GitHub Actions.")
    try:
        findings = json.load(sys.stdin)
    except ValueError:
        sys.exit("Standard input is not the output of `jarvis check --json`. Did that fail?")
    try:
        open_due(github, findings)
    except HTTPError as error:
        sys.exit(f"GitHub answered {error.code}. The token needs `issues: write`; then run again.")
    except (URLError, TimeoutError) as error:
        sys.exit(f"GitHub cannot be reached: {error}. Run again; no issue is opened twice.")


if __name__ == "__main__":
    main()
