"""Costs that must not grow: with a file's history, with other projects, with a clone's refs."""

from collections.abc import Iterator
from pathlib import Path

from ci.bench import work
from ci.bench.clock import Trial, medians
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import Stage, stage
from jarvis_core.direct import database
from jarvis_core.project import PROJECT_FILE, ProjectFile

_LOG_BYTES = 120_000
_TABLES_BYTES = """
    select sum(pg_total_relation_size(oid))::bigint from pg_class
    where relnamespace = 'jarvis'::regnamespace and relkind = 'r'"""


def measure(rounds: int = 5) -> Iterator[Row]:
    yield from _growing_log(commits=200)
    yield _push_beside_stale_memories(rounds, stale=5000)
    yield _partial_clone(rounds, commits=300)
    yield _tags(rounds, tags=500)


def _growing_log(commits: int) -> Iterator[Row]:
    notes = Notes(100)
    text = "".join(notes.text(n).rpartition("---\n")[2] for n in range(notes.count))[:_LOG_BYTES]
    entries = [f"\n- {query}." for query in notes.queries(notes.count) * 2]
    versions = [text + "".join(entries[: n + 1]) for n in range(commits)]
    with stage("direct") as scene, database(scene.spine.database_url("owner")) as owner:
        clone = work.checkout(scene)
        work.commit_each(scene, clone, (("log.md", version) for version in versions))
        owner.execute("vacuum full")
        [(empty,)] = owner.execute(_TABLES_BYTES)
        work.sync(scene, clone, added=1)
        [(filled,)] = owner.execute(_TABLES_BYTES)
        owner.execute("vacuum full")
        [(live,)] = owner.execute(_TABLES_BYTES)
        stored = owner.execute("select jarvis.body_of(r) from jarvis.revisions as r order by id")
        work.expect([body for (body,) in stored] == versions, "a revision is not its commit's.")
    name = f"room for a 120 KB log that gains a line in each of {commits} commits"
    yield Row(name, (filled - empty) / 1e6, target=4, unit="MB")
    yield Row("the same after `VACUUM FULL`", (live - empty) / 1e6, unit="MB")


def _push_beside_stale_memories(rounds: int, stale: int) -> Row:
    def pushing(scene: Stage) -> Trial:
        clone = work.checkout(scene)
        scene.jarvis(clone, "init")

        def trial(number: int) -> float:
            (clone / "memory").mkdir(exist_ok=True)
            (clone / "memory/note.md").write_text(f"Version {number}.\n")
            took = work.land(scene, clone)
            body = scene.jarvis(clone, "show", "note")["body"]
            work.expect(f"Version {number}." in body, "a push was not published.")
            return took

        return trial

    with stage("direct") as crowded, stage("direct") as alone:
        theirs = crowded.folder / "theirs"
        theirs.mkdir()
        (theirs / "old.md").write_text("---\nstatus: superseded\n---\n")
        for number in range(stale):
            (theirs / f"{number}.md").write_text("---\nrests_on: old\n---\n")
        options = ("--dir", theirs, "--project", "theirs")
        work.sync(crowded, crowded.folder, *options, added=stale + 1)
        last = crowded.jarvis(crowded.folder, "show", f"{stale - 1}.md", "--project", "theirs")
        work.expect(last["stale"], "the other project is not stale.")
        beside, without = medians(rounds, pushing(crowded), pushing(alone))
    name = f"`git push` beside another project's {stale:,} stale memories"
    return Row(name, beside, without, "no other project", 1.2)


def _partial_clone(rounds: int, commits: int) -> Row:
    notes = Notes(commits)
    with stage("direct") as scene:
        origin = work.checkout(scene)
        versions = ((notes.path(n % (commits // 3)), notes.text(n)) for n in range(commits))
        work.commit_each(scene, origin, versions)

        def first_sync(name: str, *options: str) -> float:
            """Each is a repository and a project of its own, so that all its history is new."""
            remote, clone = scene.folder / f"{name}.git", scene.folder / name
            (origin / PROJECT_FILE).write_text(ProjectFile(name, ["memory"]).to_toml())
            scene.commit(origin, "Name the project")
            config = ("--config", "uploadpack.allowFilter=true")
            scene.run(scene.folder, "git", "clone", "--bare", *config, origin, remote)
            scene.run(scene.folder, "git", "clone", *options, remote.as_uri(), clone)
            listed = scene.run(clone, "git", "rev-list", "--objects", "--missing=print", "HEAD")
            work.expect(("\n?" in listed) == bool(options), f"{name} has the wrong objects.")
            return work.sync(scene, clone, added=commits // 3)

        partial, whole = medians(
            rounds // 2,
            lambda number: first_sync(f"partial-{number}", "--filter=blob:none"),
            lambda number: first_sync(f"whole-{number}"),
        )
    name = f"first sync of {commits} commits in a partial clone"
    return Row(name, partial, whole, "a whole clone", 1.5)


def _tags(rounds: int, tags: int) -> Row:
    with stage("direct") as scene:
        origin = work.checkout(scene)
        work.land(scene, origin)
        ours, plain = (scene.clone(work.PROJECT, person) for person in ("Bo", "Cy"))
        scene.jarvis(ours, "init")
        hook = Path(".git/hooks/reference-transaction")
        work.expect((ours / hook).exists(), "`init` installed no hook.")
        (plain / hook).write_text("#!/bin/sh\n")
        (plain / hook).chmod(0o755)

        def tag(number: int) -> float:
            lines = "".join(f"create refs/tags/v{number}.{n} main\n" for n in range(tags))
            remote = scene.folder / f"{work.PROJECT}.git"
            return work.timed(scene, remote, "git", "update-ref", "--stdin", stdin=lines)[0]

        def fetching(clone: Path) -> Trial:
            def trial(number: int) -> float:
                took, _ = work.timed(scene, clone, "git", "fetch", "--tags")
                fetched = scene.run(clone, "git", "tag", "--list", f"v{number}.*").split()
                work.expect(len(fetched) == tags, f"{len(fetched)} tags were fetched.")
                return took

            return trial

        _, with_ours, with_empty = medians(rounds // 2, tag, fetching(ours), fetching(plain))
    return Row(f"fetching {tags} tags", with_ours, with_empty, "an empty git hook", 1.5)
