"""`make demo`: the main job from end to end, in a spine and repositories that it then deletes."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from ci.stage import Stage, stage
from jarvis_cli import layout
from jarvis_cli.failure import reported
from jarvis_cli.output import say
from jarvis_core.errors import JarvisError

EXAMPLE = Path(__file__).parent.parent / "examples" / "shop"
_WIDTH = 98


def play(scene: Stage) -> None:
    def explain(text: str) -> None:
        say(f"\n{text}", "bold cyan")

    def watch(place: Path, *command: str, stdin: str = "") -> None:
        say(f"$ {shlex.join(command)}", "bold")
        sys.stdout.flush()
        done = subprocess.run(command, cwd=place, env=scene.environment, input=stdin.encode())
        if done.returncode:
            raise JarvisError(f"That exited {done.returncode}.")

    def hook(place: Path, name: str, **event: object) -> dict[str, str]:
        """Calls a hook as Claude Code does. Each clone's agent has one session."""
        stdin = json.dumps({"session_id": place.parent.name, "cwd": str(place), **event})
        printed = scene.run(place, "jarvis", "hook", name, stdin=stdin)
        return json.loads(printed)["hookSpecificOutput"] if printed else {}

    def quote(text: str | None, must_see: str) -> None:
        if not text or must_see not in text:
            raise JarvisError(f'The agent did not get "{must_see}", but: {text}')
        for line in text.rstrip().splitlines():
            for piece in layout.wrap(line, _WIDTH):
                say(f"│ {piece}".rstrip())

    explain("Ada runs `jarvis init`, and pushes six Markdown files. This one has a guard.")
    ada = scene.clone("shop", "Ada")
    shutil.copytree(EXAMPLE, ada, dirs_exist_ok=True)
    scene.run(ada, "jarvis", "init")
    scene.commit(ada, "Write down our rules")
    watch(ada, "cat", "memory/never-force-push.md")
    watch(ada, "git", "push", "--quiet", "origin", "main")

    explain("An agent starts in Bo's clone, and is told the hard rules.")
    bo = scene.clone("shop", "Bo")
    scene.run(bo, "jarvis", "init")
    quote(hook(bo, "session-start").get("additionalContext"), "Never force-push")

    command = "make test && git push --force"
    explain(f"It tries `{command}`, and is stopped.")
    answer = hook(bo, "pre-tool-use", tool_name="Bash", tool_input={"command": command})
    quote(answer.get("permissionDecisionReason"), "forbids `git push --force`")

    prompt = "log everyone out"
    explain(f'Bo asks it to "{prompt}", and it is handed the memory about that.')
    answer = hook(bo, "user-prompt-submit", prompt=prompt)
    quote(answer.get("additionalContext"), "scripts/expire-sessions")

    explain("Bo reverses a decision. The push says what rested on it.")
    body = "Redis lost every session twice. They are rows now, and a nightly job deletes old ones."
    reversal = ("--type", "decision", "--reverses", "sessions-live-in-redis")
    watch(bo, "jarvis", "new", "Sessions live in Postgres", *reversal, stdin=body)
    scene.commit(bo, "Move sessions to Postgres")
    watch(bo, "git", "push", "--quiet", "origin", "main")

    explain("Ada has not pulled. Her next agent gets the stale rule with a warning.")
    startup = hook(ada, "session-start").get("additionalContext", "")
    stale = next((part for part in startup.split("\n\n") if "Warning" in part), startup)
    quote(stale, "which was reversed by memory/sessions-live-in-postgres.md")

    explain("She finds the new decision, and who wrote it.")
    watch(ada, "jarvis", "search", "why did we leave Redis for Postgres?", "--limit", "1")
    watch(ada, "jarvis", "blame", "sessions-live-in-postgres")


if __name__ == "__main__":
    with reported():
        say("Starting a throw-away spine.", "bold cyan")
        with stage() as scene:
            play(scene)
        say(
            "\nThe spine and the repositories are deleted. The README says what to do next.",
            "bold cyan",
        )
