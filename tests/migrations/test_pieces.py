"""A long revision is stored in pieces, and reads as the plain text that was published."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from jarvis_core import migrator
from jarvis_core.direct import DirectClient, database
from jarvis_sync.reading import memory_file
from tests.support.world import as_role

FOLDER = {"project": "shop", "folder": "notes", "machine": "laptop"}
START = datetime(2020, 1, 1, tzinfo=UTC)
EMPTY = memory_file.read("a.md", b"A", memory_file.Vocabulary()).document
STORED = "select path, jarvis.body_of(r) from jarvis.revisions as r where not opening"
# For each revision that has a piece of another, whether the two are of one memory.
BORROWED = """select distinct borrower.memory_id = lender.memory_id
              from jarvis.revisions as borrower, unnest(layout) as address, jarvis.revisions lender
              where borrower.workspace_id = %s and lender.id = address >> 24
                  and lender.id <> borrower.id"""
ODD_LINES = ["", "", " ", "- again", "Crème\r", '{"a",b}\\n', "NULL", "x" * 3000]


def sentences(chance, count):
    return [f"- {chance.randbytes(chance.randint(4, 40)).hex()} was done" for _ in range(count)]


def edit(path, body, **more):
    document = EMPTY | {"body": body, "tier": "hard"}
    return {"path": path, "blob": str(hash(body)), "document": document, **more}


def publish(client, commits, **finish):
    """Each commit is a list of changes, and is dated an hour after the one before it."""
    generation = client.call("source", **FOLDER)["generation"]
    steps = [
        {"changes": changes, "author": f"Author {n}", "committed_at": moment(n)}
        for n, changes in commits
    ]
    client.call("publish", **FOLDER, generation=generation, steps=steps, finish=finish)


def moment(number):
    return (START + timedelta(hours=number)).isoformat()


def random_history(seed, length):
    """The commits to one file, and its path and text after each. A deleted file has no path."""
    chance = random.Random(seed)
    path, body, bodies, commits, states = None, "", [""], [], []
    while len(commits) < length:
        lines, draw = body.split("\n"), chance.random()
        name = f"{len(commits)}.md" if path and chance.random() < 0.15 else path or "log.md"
        if path and draw < 0.08:
            change, name = {"path": path}, None
        elif path and name != path and draw < 0.5:  # renamed, and now malformed
            change = {"path": name, "old_path": path, "blob": "bad"}
        else:
            for _ in range(chance.randint(1, 3)):
                at = chance.choice([0, len(lines), chance.randrange(len(lines) + 1)])
                added = sentences(chance, chance.choice([0, 1, 1, 90])) + chance.sample(
                    ODD_LINES, 1
                )
                lines[at : at + chance.choice([0, 0, 1, 60])] = added
            text = chance.choice(bodies) if draw > 0.85 else "\n".join(lines)
            if text == body:
                continue
            body, change = text, edit(name, text, old_path=path)
        path = name
        bodies.append(body)
        commits.append((len(commits), [change]))
        states.append((path, body))
    return commits, states


def pushes(commits, seed):
    chance = random.Random(seed)
    while commits:
        count = chance.choice([1, 2, 9])
        yield commits[:count]
        commits = commits[count:]


def texts_as_of(client, count):
    """The text of the one hard rule after each commit, read in both ways that there are."""
    texts = []
    for number in range(count):
        asked = {"project": "shop", "as_of": moment(number)}
        rules = client.call("mcp_rules", **asked)
        shown = [client.call("show", **asked, target=f"id:{r['id']}")["body"] for r in rules]
        assert [rule["body"] for rule in rules] == [body[:30001] for body in shown]
        texts += shown or [None]
    return texts


def told(client):
    """The lines that each revision changed, and who wrote each of today's."""
    ids = {revision["id"] for revision in client.call("log", project="shop")}
    limits = {"max_results": 999, "max_lines": 9999}
    return [client.call("mcp_history", project="shop", target=f"id:{n}", **limits) for n in ids]


@pytest.mark.parametrize("seed", range(2))
def test_every_revision_reads_as_it_was_published(team, seed):
    commits, states = random_history(seed, 30)
    for push in pushes(commits, seed):
        publish(team.writer, push)
        path, body = states[push[-1][0]]
        held = team.call("export_memories", project="shop")
        assert [(m["path"], m["body"]) for m in held] == ([(path, body)] if path else [])
    assert texts_as_of(team.writer, len(states)) == [path and body for path, body in states]
    assert team.sql(BORROWED, team.id) == [(True,)]


def test_an_upgrade_cuts_stored_history_and_tells_it_as_before(empty_database):
    with database(empty_database) as owner, owner.transaction():
        migrator.advance(owner, up_to=55)  # release 0.1.0, which stored each text whole
    client = DirectClient(empty_database, 60)
    commits, states = random_history(7, 25)
    publish(client, commits)
    before = told(client)
    migrator.migrate(empty_database)
    assert told(client) == before
    with as_role(empty_database) as owner:
        stored = owner.execute(f"{STORED} order by id").fetchall()
        [(longest,)] = owner.execute("select max(octet_length(body)) from jarvis.revisions")
    assert [body for _, body in stored] == [body for _, body in states]
    assert longest <= 4000 < max(len(body) for _, body in states)


def test_blame_and_changed_lines_are_right_when_many_commits_come_at_once(team):
    lines = sentences(random.Random(0), 200)
    commits = [(0, [edit("log.md", "\n".join(lines))])]
    for number, at in enumerate([0, 100, 300], start=1):
        lines.insert(at, f"Line {number}")
        commits.append((number, [edit("log.md", "\n".join(lines))]))
    publish(team.writer, commits)
    [history] = told(team.writer)
    assert [change["lines"] for change in history["changes"][:3]] == [
        ["+203 Line 3"],
        ["+101 Line 2"],
        ["+1 Line 1"],
    ]
    assert [(line["text"], line["author"]) for line in history["blame"]] == [
        (line, f"Author {line[-1] if line.startswith('Line') else 0}") for line in lines
    ]


def test_an_edit_writes_only_the_links_that_it_changed(team):
    def links():
        rows = "select target, ctid::text from jarvis.links where workspace_id = %s order by place"
        return team.sql(rows, team.id)

    team.publish({"log.md": "[[a]]\n[[b]]\n[[c]]"})
    before = links()
    team.publish({"log.md": "[[a]]\n[[d]]"})
    assert [target for target, _ in links()] == ["a", "d"]
    assert links()[0] == before[0]


def test_a_text_in_passing_moves_with_its_file_though_another_takes_the_path(team):
    first, second, other = ("\n".join(sentences(random.Random(n), 200)) for n in range(3))
    moved = {"path": "b.md", "old_path": "a.md", "blob": "bad"}
    commits = [[edit("a.md", first)], [edit("a.md", second)], [moved], [edit("a.md", other)]]
    publish(team.writer, enumerate(commits))
    held = team.call("export_memories", project="shop")
    assert {memory["path"]: memory["body"] for memory in held} == {"a.md": other, "b.md": second}


def test_a_new_log_is_indexed_once_by_the_last_batch_of_its_sync(team):
    log = "\n".join(sentences(random.Random(0), 200))
    fruits = ["apricot", "banana", "cherry", "damson", "elderberry", "fig"]
    steps = [{"changes": [edit("log.md", f"{log}\n{fruit}")]} for fruit in fruits]

    def send(batch):
        generation = team.call("source", **FOLDER)["generation"]
        team.call("publish", **FOLDER, generation=generation, steps=batch)

    def found():
        return [fruit for fruit in fruits if team.call("search", project="shop", query=fruit)]

    send(steps[:2])
    send(steps[2:4])
    assert found() == []
    publish(team.writer, [])
    assert found() == ["damson"]
    send(steps[4:])  # what could be found stays so
    assert found() == ["fig"]


@pytest.mark.parametrize("secret_lines", [1, 60])
def test_redact_takes_a_secret_out_of_every_revision(team, secret_lines):
    lines = sentences(random.Random(0), 300)
    secret = "\n".join(lines[100 : 100 + secret_lines])
    bodies = ["\n".join([*lines, f"Entry {n}"]) for n in range(3)] + ["\n".join(lines[:100])]
    publish(team.writer, [(n, [edit("log.md", body)]) for n, body in enumerate(bodies)])
    team.owner.call("redact", secrets=[secret.upper()], reason="A leak", workspace=team.name)
    assert texts_as_of(team.writer, 4) == [body.replace(secret, "[redacted]") for body in bodies]
    rows = "select body, pieces from jarvis.revisions where workspace_id = %s"
    assert {body for body, _ in team.sql(rows, team.id)} == {None}
    assert lines[100] not in str(team.sql(rows, team.id))


@pytest.mark.parametrize("deleted_when_shared", [False, True])
def test_a_teammate_reads_whole_texts_and_no_piece_from_before_the_sharing(
    team, deleted_when_shared
):
    log = "\n".join(sentences(random.Random(0), 300))
    bodies = [f"{log}\nSecret", f"{log}\nPublic", f"{log}\nLater", f"{log}\nLast"]
    commits = [(n, [edit("log.md", body)]) for n, body in enumerate(bodies)]
    if deleted_when_shared:
        commits[1] = (1, [{"path": "log.md"}])
    publish(team.writer, commits[:2], shared=True)
    publish(team.writer, commits[2:])
    public = None if deleted_when_shared else bodies[1]
    assert texts_as_of(team.client("reader"), 4) == [None, public, *bodies[2:]]
    assert texts_as_of(team.writer, 4) == [bodies[0], public, *bodies[2:]]
    with as_role(team.login("reader")) as teammate:
        assert "Secret" not in str(teammate.execute("select * from jarvis.revisions").fetchall())
