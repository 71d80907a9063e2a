"""The hooks that a release installed work with today's code, and nobody has run `init` again."""

import json
import re
import shutil

from tests.support.world import Clone, memory
from tests.upgrade import reads, work


def test_the_first_session_after_the_upgrade_gets_the_spines_own_word(upgrade):
    answer = upgrade.reads["not yet migrated"]["claude SessionStart"]
    assert "systemMessage" not in answer  # which would announce a snapshot or an error
    assert work.PACK_RULE in work.context(answer)
    assert work.HANDOFF in work.context(answer)


def test_a_session_gets_its_messages_and_ends(upgrade):
    repo = upgrade.repo
    answer = work.hook(repo, "claude", "UserPromptSubmit", session_id="first")
    assert "Leave the cart alone" in work.context(answer)
    assert "Moving sessions" in json.dumps(repo.jarvis("agents"))
    work.hook(repo, "claude", "SessionEnd", session_id="first")
    assert "Moving sessions" not in json.dumps(repo.jarvis("agents"))


def test_the_git_hooks_log_a_commit_and_stop_a_malformed_file(upgrade):
    repo = upgrade.repo
    repo.git("switch", "-c", "typo")
    try:
        commit = repo.commit({"memory/typo.md": memory(tier="sfot")})
        assert commit[:7] in json.dumps(repo.jarvis("note", "list"))
        refused = repo.push(check=False)
    finally:
        repo.git("switch", "main")
    assert refused.returncode != 0
    assert "memory/typo.md:2" in refused.stderr


def test_init_adds_no_second_hook_beside_the_releases(upgrade, tmp_path):
    copy = _copy(upgrade.repo, tmp_path)
    copy.jarvis("init", *(f"--agent={agent}" for agent in work.AGENTS))
    assert all(reads.hooks(copy).values())  # which runs the only handler of each event
    assert (copy.root / ".git/hooks/pre-push").read_text().count(">>> jarvis") == 1


def test_uninstall_takes_out_what_the_release_put_in(upgrade, tmp_path):
    copy = _copy(upgrade.repo, tmp_path)
    assert _calling_jarvis(copy) >= {".git/hooks/pre-push", ".claude/settings.json"}
    copy.jarvis("uninstall")
    assert _calling_jarvis(copy) == set()


def _copy(repo, folder):
    return Clone(repo.machine, shutil.copytree(repo.root, folder / "shop"), repo.remote)


def _calling_jarvis(repo):
    files = repo.files().items()
    return {name for name, file in files if file and re.search(rb"jarvis[ /]hook", file[0])}
