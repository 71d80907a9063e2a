"""`make demo`: the main job from end to end, in a spine and repositories that it then deletes."""

import json
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from ci.stage import Stage, stage
from jarvis_cli.failure import reported
from jarvis_cli.output import say
from jarvis_core.errors import JarvisError
from jarvis_core.local.gateway import HOW_TO_INSTALL

EXAMPLE = Path(__file__).parent.parent / "examples" / "shop"


def play(scene: Stage) -> None:
    def explain(text: str) -> None:
        say(f"\n{text}", "bold cyan")

    def watch(place: Path, *command: str, expect: int = 0) -> None:
        say(f"$ {shlex.join(command)}", "bold")
        sys.stdout.flush()
        done = subprocess.run(command, cwd=place, env=scene.environment, stdin=subprocess.DEVNULL)
        if done.returncode != expect:
            raise JarvisError(f"That exited {done.returncode}, not {expect}.")

    def start_agent(place: Path, must_see: str) -> None:
        say("$ jarvis hook session-start", "bold")
        answer = json.loads(scene.run(place, "jarvis", "hook", "session-start"))
        context = answer["hookSpecificOutput"]["additionalContext"]
        say(textwrap.indent(context.rstrip(), "│ ", lambda _: True))
        if must_see not in context:
            raise JarvisError(f'The agent did not get "{must_see}".')

    explain("Ada has some memory files, sets Jarvis up, and pushes them.")
    ada = scene.clone("shop", "Ada")
    shutil.copytree(EXAMPLE, ada, dirs_exist_ok=True)
    watch(ada, "jarvis", "init")
    scene.commit(ada, "Write down our rules")
    watch(ada, "git", "push", "--quiet", "origin", "main")

    explain("An agent starts in Bo's clone. It is given the hard rules, and only those.")
    bo = scene.clone("shop", "Bo")
    scene.run(bo, "jarvis", "init")
    start_agent(bo, must_see="Never force-push")

    explain("If the agent tries all the same, the rule's guard stops it.")
    watch(bo, "jarvis", "guard", "test", "make test && git push --force")

    explain("Bo adds a line to the checklist.")
    with (bo / "memory/release-checklist.md").open("a") as checklist:
        checklist.write("Watch the error rate for ten minutes.\n")
    scene.commit(bo, "Watch a release")
    watch(bo, "git", "push", "--quiet", "origin", "main")

    explain("Ada has not pulled, and already finds it, with who wrote which line.")
    watch(ada, "jarvis", "search", "what do I do after a release?", "--limit", "1")
    watch(ada, "jarvis", "blame", "release-checklist")

    explain("Bo reverses a decision. The push says what rested on it.")
    body = "Redis lost every session twice. They are rows now, and a nightly job deletes old ones."
    title = "Sessions live in Postgres"
    reversal = ("--type", "decision", "--reverses", "sessions-live-in-redis")
    scene.run(bo, "jarvis", "new", title, *reversal, stdin=body)
    scene.commit(bo, "Move sessions to Postgres")
    watch(bo, "git", "push", "--quiet", "origin", "main")
    watch(ada, "jarvis", "impact", "sessions-live-in-redis")

    explain("The next agent, on any machine, gets the rule with its warning.")
    start_agent(ada, must_see="which was reversed by memory/sessions-live-in-postgres.md")


if __name__ == "__main__":
    with reported():
        say("Starting a throw-away spine.", "bold cyan")
        with stage() as scene:
            if not scene.spine.url:
                say(f"There is no PostgREST here, so the demo goes direct. {HOW_TO_INSTALL}")
            play(scene)
        say("\nThe spine and the repositories are deleted. Next: `jarvis init`.", "bold cyan")
