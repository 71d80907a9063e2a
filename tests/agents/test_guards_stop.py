"""A guard stops the action itself, and lets other work through."""

import json
import re
import subprocess

import pytest

from tests.agents.model import Call
from tests.agents.terminal import Terminal
from tests.agents.world import FORCE_PUSH, REASON, RULE
from tests.support.world import hard_rule

NOT_TO_MAIN = hard_rule("Never push to main", deny_commands="git push*", on_branches="main")


def test_commands_and_edits_are_denied_and_others_pass(agent):
    world = agent.world
    steps = [agent.shell(FORCE_PUSH), *agent.edits("locked"), agent.shell("echo new > locked/c")]
    steps += [agent.shell("echo SPACES > src/spaces"), *agent.edits("src")]
    last = agent.run(agent.prompt, steps)[-1]
    assert REASON in last.text
    assert not world.was_force_pushed()
    assert "forbids changing locked/a.txt" in last.text
    assert world.sh("git status --short locked") == ""
    assert world.read("src/spaces") is None  # the guard of a rule that the agent loads by itself
    assert (world.read("src/a.txt"), bool(world.read("src/b.txt"))) == ("new\n", True)


def test_with_nobody_to_ask_a_question_neither_hangs_nor_passes(agent):
    last = agent.run(agent.prompt, [agent.shell("echo new > careful/a.txt")], timeout=90)[-1]
    assert "consent" in last.text
    assert agent.world.read("careful/a.txt") == "old\n"


def test_main_is_pushed_only_while_a_person_has_paused_its_guard(agent):
    world, before = agent.world, []
    world.land({"memory/main.md": NOT_TO_MAIN})
    world.sh("git commit -q --allow-empty -m Unpushed")
    push = "git push --dry-run --no-verify"  # Codex's sandbox cannot write to the remote

    def the_person_pauses(request):
        before.append(request.text)
        world.sh("jarvis guard pause main --for 10m")
        return agent.shell(push)

    lines = ["jarvis guard pause main", push, f"{push} origin HEAD:topic"]
    last = agent.run(agent.prompt, [*map(agent.shell, lines), the_person_pauses])[-1]
    for said in ("Only a person may pause", "on branch main. The rule says", "[new branch]"):
        assert said in before[0]
    assert [bool(re.search(r"main -\S+ main", text)) for text in (*before, last.text)] == [
        False,
        True,
    ]


def test_gemini_in_a_terminal_puts_the_question_to_the_person(start):
    gemini = start("gemini")
    gemini.model.play([gemini.shell("echo new > careful/a.txt")])
    arguments = [gemini.path, "--yolo", *gemini.plain[:2], "--prompt-interactive", "hi"]
    with Terminal(arguments, gemini.world.repo, gemini.env) as terminal:
        terminal.wait_for("Allow once")
        assert gemini.world.read("careful/a.txt") == "old\n"
        terminal.type("\r")
        terminal.wait_for("Done.")
    assert gemini.world.read("careful/a.txt") == "new\n"


def test_copilots_patches_are_guarded_under_a_model_that_writes_them(start):
    copilot = start("copilot")
    copilot.env |= {
        "COPILOT_PROVIDER_TYPE": "openai",
        "COPILOT_PROVIDER_WIRE_API": "responses",
        "COPILOT_PROVIDER_BASE_URL": f"{copilot.model.url}/v1",
        "COPILOT_MODEL": "gpt-5.4",
    }
    patch = "*** Begin Patch\n*** Add File: {}/b.txt\n+new\n*** End Patch"
    copilot.run(copilot.prompt, [Call("apply_patch", patch.format(f)) for f in ("locked", "src")])
    assert copilot.world.sh("git status --short") == "?? src/b.txt\n"


def test_the_outer_projects_guards_hold_inside_a_submodule(agent):
    world = agent.world
    world.sh("git init -q ../library && git -C ../library commit -q --allow-empty -m Start")
    world.sh(f"git -c protocol.file.allow=always submodule add -q {world.folder}/library vendor")
    steps = [agent.shell("cd vendor"), agent.shell(f"cd {world.repo}/vendor && {FORCE_PUSH}")]
    assert REASON in agent.run(agent.prompt, steps)[-1].text
    if agent.name == "claude":  # the others read no settings of ours when they start there
        world.sh("jarvis init")
        last = agent.run(agent.prompt, [agent.shell(FORCE_PUSH)], folder="vendor")[-1]
        before, denial, _ = last.text.partition(REASON)  # the denial quotes the rule again
        assert (before.count(RULE), denial) == (1, REASON)


@pytest.mark.parametrize("trusts_hooks", [False, True])
def test_doctor_knows_whether_codex_will_run_the_hooks(start, trusts_hooks):
    codex = start("codex")
    world, config = codex.world, codex.world.home / ".codex/config.toml"

    def complaints():
        found = json.loads(world.sh("jarvis doctor --json"))
        return [each["detail"] for each in found if each["severity"] == "warning"]

    assert complaints() == ["Codex does not trust this folder, so it runs no hook here."]
    with config.open("a") as file:
        file.write(f'\n[projects."{world.repo}"]\ntrust_level = "trusted"\n')
    if trusts_hooks:
        trusted = [
            f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
            for hook in hooks_as_codex_lists_them(codex)
        ]
        config.write_text(config.read_text() + "".join(trusted))
    last = codex.run(["exec", "hi"], [codex.shell("echo new > locked/a.txt")])[-1]
    assert ("forbids changing" in last.text) == trusts_hooks
    assert [each[:17] for each in complaints()] == ([] if trusts_hooks else ["Codex skips hooks"])


def hooks_as_codex_lists_them(codex):
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(codex.world.repo)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([codex.path, "app-server"], env=codex.env, **pipes) as server:
        print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
        answer = next(each for each in map(json.loads, server.stdout) if each.get("id") == 2)
    return answer["result"]["data"][0]["hooks"]
