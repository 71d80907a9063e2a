import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from ci import vendor_docs
from tests.support.loopback import in_a_thread
from tests.support.world import memory


class MockGitHub(BaseHTTPRequestHandler):
    """The issues of one repository, newest first and paged as GitHub pages them."""

    def do_GET(self):
        query = parse_qs(urlsplit(self.path).query)
        page, size = int(query.get("page", [1])[0]), min(int(query["per_page"][0]), 100)
        found = [issue for issue in reversed(self.server.issues) if issue["state"] == "open"]
        following = f"{self.server.url}/repositories/1/issues?per_page={size}&page={page + 1}"
        link = f'<{following}>; rel="next"' if page * size < len(found) else ""
        self.answer(found[(page - 1) * size : page * size], link)

    def do_POST(self):
        issue = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.issues.append(issue | {"state": "open", "html_url": "/issues/1"})
        self.answer(self.server.issues[-1])

    def answer(self, content, link=""):
        self.send_response(200 if self.headers["Authorization"] == "Bearer good" else 401)
        self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())


@pytest.fixture
def github():
    with in_a_thread(HTTPServer(("127.0.0.1", 0), MockGitHub)) as server:
        server.issues, server.url = [], f"http://127.0.0.1:{server.server_port}"
        yield server


def test_one_issue_for_each_due_page_and_none_twice(laptop, github):
    def page(verified, every="90d"):
        return memory(
            kind="vendor_doc", url="https://example.com/api", verified=verified, verify_every=every
        )

    shop = laptop.repository()  # as on GitHub's runner, there is no spine
    shop.commit(
        {
            ".jarvis.toml": 'project = "shop"\nsources = ["memory"]\n',
            "memory/a.md": page("2020-01-01"),
            "memory/b.md": page(""),
            "memory/c.md": page("2020-01-01", "99y"),
        }
    )
    findings = shop.run("jarvis", "check", "--ref", "HEAD", "--json").stdout

    def run(token="good"):
        env = {
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_TOKEN": token,
        }
        without_packages = (sys.executable, "-S", vendor_docs.__file__)
        return shop.run(*without_packages, stdin=findings, env=env, check=token == "good")

    assert "answered 401" in run("bad").stderr
    run()
    assert [issue["title"] for issue in github.issues] == [
        "Verify memory/a.md",
        "Verify memory/b.md",
    ]
    assert "https://example.com/api" in github.issues[0]["body"]

    github.issues[0]["title"] = "Someone retitled it"
    github.issues += [{"title": "Other", "body": None, "state": "open"}] * 250
    run()
    assert len(github.issues) == 252

    github.issues[1]["state"] = "closed"
    run()
    assert [issue["title"] for issue in github.issues[252:]] == ["Verify memory/b.md"]
