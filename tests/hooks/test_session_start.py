import json
import re
import sys
import time

import pytest

from tests.support.world import Clone, hard_rule, memory


def raw(shop):
    return shop.run("jarvis", "hook", "session-start").stdout


def test_only_active_hard_rules_load_the_projects_own_and_the_global_ones(team, shop):
    team.publish(
        {
            "medium.md": memory("Medium words.", tier="medium"),
            "soft.md": "Soft words.",
            "idea.md": hard_rule("Only proposed", status="proposed"),
            "old.md": hard_rule("Long reversed", status="reversed"),
        }
    )
    team.publish({"sign.md": hard_rule("Sign every tag")}, project="company")
    team.publish({"other.md": hard_rule("Not ours")}, project="blog")
    team.owner.call("set_project", project="company", is_global=True, workspace=team.name)
    context = shop.context()
    assert re.findall(r"(?m)^## .*", context) == [
        "## No deploys on Friday (freeze.md)",
        "## Sign every tag (@company/sign.md)",
    ]
    assert "Wait for Monday. Always." in context
    assert shop.jarvis("show", "@company/sign.md")["title"] == "Sign every tag"


def test_rules_past_25_are_counted_and_the_same_state_gives_the_same_bytes(team, shop):
    team.publish({f"rule-{n:02}.md": hard_rule(f"Rule {n}") for n in range(29)})
    printed = raw(shop)
    assert printed == raw(shop)
    assert printed.count("\\n## ") == 25
    assert "5 more hard rules were left out; `jarvis rules` lists all 30." in printed


def test_long_rules_shrink_to_their_descriptions_and_short_ones_stay_whole(team, shop):
    body = "Long words. " * 250
    team.publish({f"{n}.md": hard_rule(f"R{n}", body, description=f"Gist {n}") for n in range(4)})
    context = shop.context()
    assert "Wait for Monday. Always." in context
    assert context.count(body.strip()) == 2
    assert context.count("[shortened]") == 2
    assert "2 of these rules were shortened to fit; `jarvis show PATH`" in context


@pytest.mark.parametrize("filler", ["word ", "배포", "🚀", '\\"', "x\x01"])
@pytest.mark.parametrize("folder", ["", "deep/" * 150])
def test_output_stays_under_9500_bytes_whatever_the_rules_hold(team, shop, filler, folder):
    text = "t" + filler * 900
    team.publish({f"{folder}{n}.md": memory(f"# {text}\n{text}", tier="hard") for n in range(30)})
    printed = raw(shop)
    shown = printed.count("\\n## ")
    assert 8000 < len(printed.encode()) < 9250  # leaves room for the notice of an outage
    assert shown == 25 or folder
    assert f"{31 - shown} more hard rules were left out" in printed


def test_subagents_get_the_rules_too(shop):
    answer = shop.startup(hook_event_name="SubagentStart")["hookSpecificOutput"]
    rules = shop.context().partition("\nThis project has no handoff yet.")[0]
    assert answer == {"hookEventName": "SubagentStart", "additionalContext": rules}


def test_each_agent_gets_its_own_envelope(shop):
    claude = shop.startup()
    assert shop.startup("--agent", "codex") == shop.startup("--agent=gemini") == claude
    cursor = shop.startup("--agent", "cursor", cwd=None, workspace_roots=[str(shop.root)])
    assert cursor == {"additional_context": shop.context()}


def test_outside_a_project_it_prints_nothing(machine):
    assert machine.repository().startup() is None
    assert Clone(machine, machine.home, None).startup() is None


def test_a_bad_event_still_gets_the_rules(shop):
    for stdin in ("", "not json", "[]", '{"cwd": 7}'):
        assert "No deploys" in shop.run("jarvis", "hook", "session-start", stdin=stdin).stdout


def test_a_usage_error_exits_0_so_that_no_agent_is_blocked(machine):
    for arguments in ([], ["nonsense"], ["session-start", "--agent", "x"]):
        assert "usage:" in machine.run("jarvis", "hook", *arguments).stderr


def test_with_no_spine_and_no_snapshot_the_agent_is_told(shop, closed_url):
    shop.machine.env["JARVIS_URL"] = closed_url
    answer = shop.startup()
    assert "could not load" in answer["hookSpecificOutput"]["additionalContext"]
    assert "cannot be reached" in answer["systemMessage"]


def test_a_refused_token_is_not_called_an_outage(team, shop):
    live = shop.context()
    team.owner.call("revoke_principal", name="ada-laptop", workspace=team.name)
    printed = raw(shop)
    context = json.loads(printed)["hookSpecificOutput"]["additionalContext"]
    assert context.startswith("The Jarvis spine refused the token.")
    assert context.endswith(live)
    assert len(printed.encode()) - len(json.dumps(live)) < 9500 - 9100


def test_a_damaged_snapshot_counts_as_none(team, shop):
    shop.context()
    [snapshot] = shop.machine.home.glob("jarvis/snapshots/*")
    snapshot.write_text('{"text": ')
    team.owner.call("revoke_principal", name="ada-laptop", workspace=team.name)
    assert "could not load" in shop.context()


def test_the_hook_imports_only_the_standard_library(shop):
    def imported(*command):
        report = shop.run(sys.executable, "-X", "importtime", *command).stderr
        names = set(re.findall(r"(?m)\| +([\w.]+)$", report))
        # Of sync, it may have only the table of the files that agents load themselves.
        names -= {"jarvis_sync", "jarvis_sync.reading", "jarvis_sync.reading.agent_files"}
        return {name.partition(".")[0] for name in names}

    extra = imported("-m", "jarvis_cli", "hook", "session-start") - imported("-c", "import copy")
    assert extra - set(sys.stdlib_module_names) == {"jarvis_cli", "jarvis_core", "jarvis_hooks"}
    # The first start has read the project file. After that, neither hook loads what is slow.
    for hook in ("session-start", "user-prompt-submit"):
        slow = {"typing", "socket", "subprocess", "tomllib", "ipaddress"}
        assert imported("-m", "jarvis_cli", "hook", hook) & slow == set()


def test_the_prompt_hook_loads_nothing_that_only_a_start_or_an_end_needs(shop):
    event = {"cwd": str(shop.root), "session_id": "a", "prompt": "Hello"}
    shop.startup(session_id="a")
    command = (sys.executable, "-X", "importtime", "-m", "jarvis_cli", "hook", "user-prompt-submit")
    report = shop.run(*command, stdin=json.dumps(event)).stderr
    loaded = set(re.findall(r"(?m)jarvis_[\w.]+\.(\w+)$", report))
    assert "attendance" in loaded
    assert loaded.isdisjoint({"sessions", "outbox", "snapshot", "from_git"})


def test_startup_catches_up_with_the_forge_in_the_background(team, repo):
    team.machine().clone(repo.remote).land({"memory/a.md": hard_rule("Merged on the forge")})
    repo.machine.env["JARVIS_CATCH_UP"] = "yes"
    deadline = time.monotonic() + 60
    while "Merged on the forge" not in repo.context():
        assert time.monotonic() < deadline
        time.sleep(0.2)
