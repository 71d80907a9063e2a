from jarvis_sync.publishing import linked_scope
from tests.support.world import write_files
from tests.sync.publishing.test_selection import opened, sync

FILES = [".agents/AGENTS.md", "web/docs/AGENTS.md", "api/AGENTS.md"]


def test_a_linked_instruction_file_holds_in_the_folder_of_its_link(team, machine):
    def scopes():
        clone.commit()
        sync(team, clone)
        return [team.call("show", project="shop", target=path)["paths"] for path in FILES]

    clone = machine.repository()
    write_files(clone.root, {path: f"Rules of {path}" for path in FILES})
    write_files(clone.root, {".jarvis.toml": f"project = 'shop'\nsources = {FILES}"})
    (clone.root / "web/CLAUDE.md").symlink_to("docs/AGENTS.md")
    (clone.root / "web/GEMINI.md").symlink_to("../api/AGENTS.md")
    assert scopes() == [[".agents/**"], ["web/**"], ["api/**"]]

    (clone.root / "AGENTS.md").symlink_to(".agents/AGENTS.md")
    assert scopes() == [[], ["web/**"], ["api/**"]]
    assert len(team.call("log", project="shop", target=FILES[0])) == 1

    (clone.root / "web/CLAUDE.md").unlink()
    assert scopes() == [[], ["web/docs/**"], ["api/**"]]
    assert linked_scope.changed_since(opened(clone), "0" * 40, FILES, {}) == FILES
