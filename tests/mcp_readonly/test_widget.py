"""The page as text, and the command that writes it. tests/interop opens it in a browser."""

import hashlib
import json
import re
from base64 import b64encode
from html.parser import HTMLParser
from importlib.resources import files

from jarvis_cli.commands.graph_view import LONGEST_BODY
from jarvis_mcp.widget import page, served
from tests.cli.test_commands import on_a_terminal
from tests.support.world import memory

DECISIONS = {
    "redis.md": memory("Fast.", title="Sessions live in Redis"),
    "postgres.md": memory(title="Sessions live in Postgres", reverses="redis"),
    "ttl.md": memory(
        "Set a TTL in [[redis]].", title="Expire by TTL", rests_on="redis", owner="ops"
    ),
    "runbook.md": memory("x " * LONGEST_BODY, title="Runbook", rests_on="ttl"),
}


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements, self.data = [], None
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.elements and self.elements[-1][1].get("id") == "data" and data.strip():
            self.data = json.loads(data)


def drawn(path):
    return {node["path"]: node for node in Parsed(path.read_text()).data["nodes"]}


def test_the_page_refers_to_nothing_outside_itself():
    attributes = {name for _, found in Parsed(page()).elements for name in found}
    assert "id" in attributes
    assert not attributes & {"src", "href"}
    assert not re.search(r"url\(|@import|sourceMappingURL|\beval\(|\bFunction\(", page())


def test_the_page_never_writes_markup_into_itself():
    assert not re.search(r"(inner|outer|Adjacent|set)HTML|document\.write", page())


def test_no_title_can_leave_the_data():
    data = {
        "nodes": [{"title": "</script><img src=x><!--<script> <!-- slot: scripts --> \\1 \u2028 é"}]
    }
    parsed = Parsed(page(data))
    assert parsed.data == data
    assert parsed.elements == Parsed(page({})).elements


def test_the_vendored_library_is_the_one_named_and_its_licence_goes_with_it():
    vendor = files("jarvis_mcp.widget") / "vendor"
    digest = hashlib.sha256((vendor / "dagre.min.js").read_bytes()).hexdigest()
    assert digest in (vendor / "README.md").read_text()
    assert (vendor / "dagre.LICENSE").read_text() in page()


def test_view_writes_the_project_with_bounded_bodies(team):
    team.publish(DECISIONS)
    reader = team.machine("reader")
    written = reader.jarvis("graph", "view", "--project", "shop")
    file = reader.home / "jarvis-graph.html"
    assert written == {"path": str(file), "nodes": 4, "edges": 4, "truncated": False, "held": 4}
    nodes = drawn(file)
    assert (nodes["redis.md"]["status"], nodes["runbook.md"]["stale"]) == ("reversed", True)
    assert nodes["ttl.md"]["reading"] == {
        "html": f'<p dir="auto">Set a TTL in <a class="memory" href="#node=id:{nodes["redis.md"]["id"]}">redis</a>.</p>\n',
        "properties": [["owner", "ops"]],
        "cut": False,
    }
    assert nodes["runbook.md"]["reading"]["html"].count("x") == LONGEST_BODY // 2
    assert nodes["runbook.md"]["reading"]["cut"]


def test_view_follows_a_direction_to_a_depth_and_prints_only_the_path(team, machine):
    team.publish(DECISIONS)
    file = machine.home / "impact.html"
    options = ("--direction", "impact", "--depth", "1", "--output", file)
    assert machine.run("jarvis", "graph", "view", "@shop/redis", *options).stdout == f"{file}\n"
    assert set(drawn(file)) == {"redis.md", "postgres.md", "ttl.md"}


def test_view_of_one_memory_holds_the_rest_of_the_project(team, machine):
    team.publish(DECISIONS | {"apart.md": memory("Far *away*.", title="Apart")})
    done = machine.run("jarvis", "graph", "view", "@shop/redis")
    [other] = Parsed((machine.home / "jarvis-graph.html").read_text()).data["others"]
    assert (other["path"], other["reading"]["html"]) == (
        "apart.md",
        '<p dir="auto">Far <em>away</em>.</p>\n',
    )
    assert "holds the text of 1 more" in done.stderr


def test_view_says_what_is_wrong_and_leaves_the_last_file_alone(team, machine):
    team.publish(DECISIONS)
    file = machine.home / "jarvis-graph.html"
    file.write_text("the last one")
    view = ("graph", "view", "--project", "shop")
    assert "nowhere" in machine.fails(*view, "nowhere")
    assert "need a TARGET" in machine.fails(*view, "--direction", "why", status=2)
    assert "no folder absent" in machine.fails(*view, "--output", "absent/graph.html")
    assert file.read_text() == "the last one"


def served_page(team, **query):
    def page_of(node):
        return f"/memories/{node['id']}"

    return served.respond(query, team, "shop", home="/shop", page_of=page_of)


def test_the_served_page_allows_only_its_own_code_and_holds_no_text(team):
    team.publish(DECISIONS)
    response = served_page(team)
    policy, text = response.headers["content-security-policy"], response.body.decode()
    assert "unsafe" not in policy
    inline = re.findall(r'(?s)<(script|style)(?: type="module")?>(.*?)</\1>', text)
    digests = [b64encode(hashlib.sha256(code.encode()).digest()).decode() for _, code in inline]
    assert sorted(re.findall(r"'sha256-(.*?)'", policy)) == sorted(digests)
    node = Parsed(text).data["nodes"][0]
    assert node["page"] == f"/memories/{node['id']}"
    assert "reading" not in node


def test_the_served_page_gets_answers_and_refusals_as_json(team):
    team.publish(DECISIONS)
    reading = json.loads(served_page(team, ask="reading", of="ttl").body)
    assert 'href="#node=@shop/redis.md"' in reading["html"]
    refusal = served_page(team, ask="neighbours", of="nowhere")
    assert refusal.status_code == 404
    assert "nowhere" in json.loads(refusal.body)["error"]
    assert served_page(team, ask="other").status_code == 400


def test_view_shows_its_progress_only_on_a_terminal(team, machine):
    team.publish(DECISIONS)
    words = ("graph", "view", "--project", "shop")
    assert "Drawing" in on_a_terminal(machine, *words)
    assert "Drawing" not in machine.run("jarvis", *words).stderr
