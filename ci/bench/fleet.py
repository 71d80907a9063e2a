"""Fifty agents at once on one spine, while two clones publish: through `serve`, and without."""

import random
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from ci.bench import served, work
from ci.bench.notes import Notes
from ci.bench.table import Row
from ci.stage import Stage, stage
from jarvis_core import tokens
from jarvis_core.client import connect, connect_as_owner
from jarvis_core.postgrest import PostgrestClient

_SECONDS_BETWEEN_MESSAGES = 2.5  # keeps a token under its limit of 30 a minute


class Agent:
    """One token and one session, which asks again as soon as it has its answer."""

    def __init__(self, scene: Stage, url: str, number: int) -> None:
        self.name = f"agent-{number}"
        principal = connect_as_owner().call("create_principal", name=self.name, role="agent")
        token = tokens.sign(scene.spine.jwt_secret, principal["id"], "agent")
        self._client = PostgrestClient(url, token, "", 30)
        self._chance = random.Random(number)
        self.seconds: list[float] = []
        self.notes = 0
        self.sent: list[tuple[int, int]] = []  # (message, recipient)
        self.received: list[tuple[int, int]] = []
        self.read_messages()

    def call(self, function: str, **arguments: Any) -> Any:
        started = time.perf_counter()
        answer = self._client.call(function, project=work.PROJECT, **arguments)
        self.seconds.append(time.perf_counter() - started)
        return answer

    def read_messages(self) -> bool:
        inbox = self.call("check_in", session=self.name, agent="claude")
        if inbox["messages"]:
            self.received += [(message, inbox["id"]) for message in inbox["messages"]]
            self.call("acknowledge", session=self.name, messages=inbox["messages"])
        return bool(inbox["messages"])

    def work_until(self, end: float, peers: int, queries: list[str]) -> None:
        chance, next_message = self._chance, 0.0
        while (now := time.monotonic()) < end:
            choice = chance.random()
            if now >= next_message:
                next_message = now + _SECONDS_BETWEEN_MESSAGES
                to = f"agent-{chance.randrange(peers)}" if choice < 0.9 else None
                sent = self.call("send_message", text="Hello", recipient=to, session=self.name)
                self.sent += [(sent["id"], recipient) for recipient in sent["recipients"]]
            elif choice < 0.25:
                work.expect(self.call("startup", session=self.name)["rules"], "no rules came.")
            elif choice < 0.6:
                work.expect(self.call("search", query=chance.choice(queries)), "nothing was found.")
            elif choice < 0.8:
                self.notes += 1
                self.call("save_notes", notes=[{"text": f"Note {self.notes} of {self.name}"}])
            else:
                self.read_messages()


def _publish_until(end: float, scene: Stage, clone: Path) -> list[str]:
    added: list[str] = []
    while time.monotonic() < end:
        added.append(f"memory/{clone.parent.name}-{len(added)}.md")
        (clone / added[-1]).write_text(f"Added as {added[-1]}.\n")
        scene.commit(clone, "Add a memory")
        for _ in range(20):  # the other clone may have pushed first
            scene.run(clone, "git", "pull", "--rebase", "origin", "main")
            push = ["git", "push", "origin", "main"]
            done = subprocess.run(push, cwd=clone, env=scene.environment, capture_output=True)
            work.expect(b"jarvis: warning" not in done.stderr, done.stderr.decode())
            if done.returncode == 0:
                break
    return added


class _Run(NamedTuple):
    per_second: float
    median: float
    slow: float  # the 95th percentile
    messages: int
    notes: int
    pushes: int


def measure(
    clients: int = 50, seconds: float = 30, files: int = 1000, rounds: int = 30
) -> Iterator[Row]:
    runs = []
    for through_serve in (True, False):
        with (
            stage() as scene,
            served.serving(scene) if through_serve else nullcontext(str(scene.spine.url)) as url,
        ):
            first = work.checkout(scene)
            Notes(files).write(first / "memory")
            scene.jarvis(first, "init")
            work.land(scene, first)
            if through_serve:
                yield served.startup(scene, url, rounds)
            clones = [first, served.teammate(scene, "Bo", url)]
            agents = [Agent(scene, url, number) for number in range(clients)]
            runs.append(_run(scene, agents, clones, Notes(files).queries(files), seconds))

    def row(work: str, figure: str, unit: str = "") -> Row:
        through, alone = (getattr(run, figure) for run in runs)
        return Row(work, through, alone, "PostgREST alone", unit=unit)

    yield row(f"requests a second, from {clients} clients", "per_second")
    yield row("a request, median", "median", "s")
    yield row("a request, 95th percentile", "slow", "s")
    yield row("deliveries of messages, each made once", "messages")
    yield row("notes saved, none lost", "notes")
    yield row("pushes, each published once", "pushes")


def _run(
    scene: Stage, agents: list[Agent], clones: list[Path], queries: list[str], seconds: float
) -> _Run:
    started = time.monotonic()
    with ThreadPoolExecutor(len(agents) + len(clones)) as pool:
        end = started + seconds
        pushing = [pool.submit(_publish_until, end, scene, each) for each in clones]
        list(pool.map(lambda agent: agent.work_until(end, len(agents), queries), agents))
        took = time.monotonic() - started
        added = [path for future in pushing for path in future.result()]
    times = [each for agent in agents for each in agent.seconds[1:]]
    return _Run(
        per_second=len(times) / took,
        median=statistics.median(times),
        slow=statistics.quantiles(times, n=20)[-1],
        messages=_verify(agents, added),
        notes=sum(agent.notes for agent in agents),
        pushes=len(added),
    )


def _verify(agents: list[Agent], added: list[str]) -> int:
    for agent in agents:
        while agent.read_messages():
            pass
    sent = Counter(delivery for agent in agents for delivery in agent.sent)
    received = Counter(delivery for agent in agents for delivery in agent.received)
    work.expect(sent == received, "a message was lost, or came twice.")
    notes = connect().call("notes", project=work.PROJECT)
    work.expect(len(notes) == sum(agent.notes for agent in agents), "a note was lost.")
    revisions = Counter(row["path"] for row in connect().call("log", project=work.PROJECT))
    work.expect(all(revisions[path] == 1 for path in added), "a push was not published once.")
    return sent.total()
