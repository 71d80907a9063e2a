import pytest

from jarvis_core.errors import UsageError
from jarvis_core.project import Checkout
from jarvis_sync.git import merging
from jarvis_sync.git.repository import Repository
from tests.support.world import Machine

LINES = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def clone(tmp_path):
    return Machine(tmp_path / "home").repository()


def test_each_file_gets_its_own_changed_lines(clone):
    before = clone.commit({"a": "x", "b.bin": b"\0", 'c\n"é.py': LINES, "d": LINES * 2, "e": "y\n"})
    (clone.root / "a").unlink()
    (clone.root / "a").symlink_to("z")
    edited = LINES.replace("line 5\n", "diff --git a b\n@@ -9 +9 @@\n")
    after = clone.commit(
        {"b.bin": b"\0\0", 'c\n"é.py': edited, "d": None, "f": LINES * 2, "e": None}
    )
    edits = merging.edits(Repository(Checkout.around(clone.root)), before, after)
    assert edits.renames == {"d": "f"}
    assert (edits.before['c\n"é.py'], edits.after['c\n"é.py']) == ([(5, 5)], [(5, 6)])
    assert (edits.before["e"], edits.after["b.bin"], "e" in edits.after) == ([(1, 1)], [], False)


def test_a_shallow_clone_is_told_how_to_get_the_common_history(clone):
    clone.commit()
    clone.git("branch", "feature")
    clone.commit()
    clone.git("clone", "--depth=1", "--no-single-branch", f"file://{clone.root}", "shallow")
    repo = Repository(Checkout.around(clone.root / "shallow"))
    with pytest.raises(UsageError) as refused:
        merging.merge(repo, repo.commit("main"), repo.commit("origin/feature"))
    assert "fetch-depth: 0" in refused.value.hint
