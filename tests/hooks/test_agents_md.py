import pytest

from jarvis_cli.commands import setup
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_hooks.installing import agents_md
from jarvis_sync.reading import memory_file, pointers
from jarvis_sync.reading.own_block import BEGIN, END
from tests.support.world import write_files


@pytest.fixture
def checkout(tmp_path):
    write_files(tmp_path, {"repo/.git/HEAD": ""})
    return Checkout.around(tmp_path / "repo")


@pytest.mark.parametrize(
    "before",
    [
        None,
        b"",
        b"\n",
        b"# A\n",
        b"# A",
        b"# A\n\n\n",
        b"\xef\xbb\xbf# A\r\nB\r\n",
        b"A\r\nB",
        b"A\rB\r",
        b"Cr\xe8me\n",
    ],
)
def test_the_block_is_added_once_with_the_files_line_ends_and_goes_without_a_trace(
    checkout, before
):
    file = agents_md.path(checkout)
    if before is not None:
        file.write_bytes(before)
    assert (agents_md.install(checkout), agents_md.install(checkout)) == ([file], [])
    data = file.read_bytes()
    assert data.startswith(before or b"")
    assert data.count(b"jarvis rules") == 1
    ends = {line[len(line.rstrip(b"\r\n")) :] for line in data.splitlines(keepends=True)}
    assert len(ends - {b""}) == 1
    assert agents_md.uninstall(checkout) == [file]
    assert (file.read_bytes() if file.exists() else None) == before


def test_an_old_block_is_renewed_in_place_and_a_second_one_goes(checkout):
    file = agents_md.path(checkout)
    file.write_text(f"A\n\n{BEGIN}\nOld\n{END}\nB\n\n{BEGIN}\nOlder\n{END}\n\nC\n")
    agents_md.install(checkout)
    assert "Old" not in file.read_text()
    assert file.read_text().endswith(f"{END}\nB\n\nC\n")
    agents_md.uninstall(checkout)
    assert file.read_text() == "A\n\nB\n\nC\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("# A\n".encode("utf-16"), "UTF-16"),
        (
            f"A\n{BEGIN}\nMine\n{BEGIN}\n{END}\n".encode(),
            "AGENTS.md:2: .*lost one of its two marks",
        ),
        (f"Mine\n{END}\n".encode(), "AGENTS.md:2:"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_refused(checkout, data, cause):
    agents_md.path(checkout).write_bytes(data)
    with pytest.raises(JarvisError, match=cause):
        agents_md.install(checkout)
    assert agents_md.path(checkout).read_bytes() == data


def test_a_link_is_followed_only_inside_the_repository(checkout, tmp_path):
    write_files(tmp_path, {"outside.md": "Theirs\n", "repo/CLAUDE.md": "Ours\n"})
    file = agents_md.path(checkout)
    file.symlink_to("../outside.md")
    with pytest.raises(JarvisError, match="not a file of this repository"):
        agents_md.install(checkout)
    file.unlink()
    file.symlink_to("CLAUDE.md")
    agents_md.install(checkout)
    assert file.is_symlink()
    assert BEGIN in (checkout.root / "CLAUDE.md").read_text()


def test_the_block_is_no_part_of_the_memory(checkout):
    file, own = agents_md.path(checkout), b"# Shop\r\n\r\nNever edit `build/**`.\r\n"
    file.write_bytes(own)
    agents_md.install(checkout)

    def read(data):
        return memory_file.read("AGENTS.md", data, memory_file.Vocabulary()).document

    assert read(file.read_bytes()) == read(own)
    longer = file.read_bytes() + b"Last\r\n"
    assert read(longer)["body"].split("\n").index("Last") == longer.splitlines().index(b"Last")
    contents = {"AGENTS.md": file.read_bytes(), "CLAUDE.md": own}
    assert pointers.stand_ins(contents, contents.get) == {"CLAUDE.md": "AGENTS.md"}


def test_init_for_another_agent_can_be_repeated_and_undone(machine):
    clone = machine.repository("shop", machine.forge())
    clone.land({"README.md": "Shop\n"})
    before = clone.files()
    assert clone.jarvis("init", "--agent", "other")["agents"] == ["other"]
    assert (clone.root / ".agents/skills/jarvis-save-handoff/SKILL.md").is_file()
    clone.root.joinpath(".git/jarvis/agents").unlink()  # as in a teammate's clone
    again = clone.jarvis("init")
    assert "other" in again["agents"]
    assert "AGENTS.md" not in [
        *again["changed"],
        *again["sources"],
        *again["agent_signs"].get("codex", "").split(),
    ]
    with clone.inside():
        setup.uninstall()
    assert clone.files() == before


def test_a_private_init_leaves_a_tracked_file_alone_and_hides_the_skills(machine):
    clone = machine.repository("shop", machine.forge())
    clone.land({"AGENTS.md": "Be brief.\n"})
    outcome = clone.jarvis("init", "--private", "--agent", "other", "--agent", "gemini")
    assert outcome["not_done"] == [
        "An agent without hooks is told nothing, since git tracks AGENTS.md."
    ]
    assert len(list(clone.root.glob(".gemini/skills/jarvis*/SKILL.md"))) == 8
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize("is_committed", [False, True])
def test_uninstall_warns_only_if_a_commit_would_take_the_block_from_the_team(shop, is_committed):
    shop.commit({"AGENTS.md": "# Agents\n\nRun `jarvis search` first.\n"})
    file = shop.root / "AGENTS.md"
    agents_md.install(Checkout.around(shop.root))
    if is_committed:
        shop.git("commit", "-am", "Add the block")
    file.write_text(f"An edit of my own.\n{file.read_text()}")
    assert ("git tracks AGENTS.md" in shop.run("jarvis", "uninstall").stderr) == is_committed
