"""`missing_code` and `code_changed`, from commits to findings."""

from jarvis_sync.reading.decoding import MAX_FILE_BYTES
from tests.support.world import memory

CART = "".join(f"def step_{n}():\n    return {n}\n\n\n" for n in range(9))
TOTALS = "class Cart:\n    def total(self):\n        return {}\n\n    def size(self):\n        return {}\n"


def test_a_path_is_followed_through_its_moves_until_it_goes(project):
    assert project.land({"src/cart.py": CART, "memory/a.md": "A\n\nSee `src/cart.py`."}) == []
    project.move("src/cart.py", "lib/cart.py")
    assert project.land() == ["memory/a.md:3 names src/cart.py, which moved to lib/cart.py"]
    project.move("lib/cart.py", "lib/basket.py")
    moved = project.land({"lib/basket.py": f"{CART}# Edited.\n"})
    assert moved == ["memory/a.md:3 names src/cart.py, which moved to lib/basket.py"]
    commit = project.clone.commit({"lib/basket.py": None}, date="2026-03-01T23:00:00-08:00")
    project.sync()
    [finding] = project.team.call("check", project="shop")
    assert finding["detail"] == f"names src/cart.py, which was removed on 2026-03-01 ({commit[:7]})"
    assert project.findings() == project.rescanned()
    assert project.land({"src/cart.py": CART}) == []


def test_a_path_that_once_came_back_is_told_by_its_last_going(project):
    project.clone.commit({"src/cart.py": CART, "memory/a.md": "See `src/cart.py`."})
    project.clone.commit({"src/cart.py": None})
    project.clone.commit({"src/cart.py": CART})
    project.move("src/cart.py", "src/basket.py")
    assert project.land() == ["memory/a.md:1 names src/cart.py, which moved to src/basket.py"]


def test_a_symbol_in_a_file_too_large_to_read_stands_for_the_file(project):
    large = f"# {'x' * MAX_FILE_BYTES}\n{CART}"
    assert project.land({"a.py": large, "memory/a.md": "---\nanchors: a.py#step_1\n---\nA"}) == []
    changed = project.land({"a.py": large.replace("return 1", "return 0")})
    assert changed == ["memory/a.md:2 is anchored to a.py#step_1, which changed"]


def test_a_folder_has_moved_to_where_its_files_went_and_a_memory_may_move_too(project):
    project.land(
        {
            "api/a.py": CART,
            "api/b.py": "B\n",
            "memory/a.md": "Handlers are in api/*.py, as api/a.py is.",
        }
    )
    project.move("api", "services/api")
    project.clone.commit()
    project.move("memory/a.md", "memory/sub/b.md")
    expected = ["memory/sub/b.md:1 names api/, which moved to services/api"]
    assert project.land() == expected == project.rescanned()


def test_what_never_was_there_or_is_told_as_history_stays_quiet(project):
    names = ["plan", "old", "retired", "late", "kept", "settings"]
    project.clone.commit(
        {f"src/{name}.py": name for name in names[1:]} | {"setup.py": CART, "src/x": ""}
    )
    project.clone.commit(
        {
            "memory/plan.md": "Add `src/plan.py`, as in `other/repo.py` or `src/<name>.py`.",
            "memory/adr/0001-a.md": "Status: accepted\n\n`src/old.py` is slow.\nDelete `src/old.py`.",
            "memory/retired.md": memory("See `src/retired.py`.", status="superseded"),
            "memory/web.md": "[src/kept.py](https://example.com/src/kept.py), and `setup.py`.",
            "memory/local.md": "Edit `src/settings.py`.",
        }
    )
    project.land({"src/plan.py": "Plan"})
    project.move("setup.py", "app/setup.py")
    project.clone.commit({f"src/{name}.py": None for name in names} | {".gitignore": "settings.py"})
    assert project.land({"memory/late.md": "See `src/late.py`."}) == [] == project.rescanned()


def test_only_editing_the_line_itself_clears_it(project):
    project.land({"src/a.py": "A", "memory/a.md": "See `src/a.py`.\nAnd `src/a.py`.\n"})
    assert project.land({"src/a.py": None}) == ["memory/a.md:1 names src/a.py, which was removed"]
    expected = ["memory/a.md:2 names src/a.py, which was removed"]
    assert project.land({"memory/a.md": b"New.\r\nAnd `src/a.py`.\r\n"}) == expected
    assert project.rescanned() == expected
    assert project.land({"memory/a.md": "New.\nThere once was a `src/a.py`.\n"}) == []


def test_a_link_or_an_anchor_that_leads_nowhere_is_found_even_if_it_never_led_anywhere(project):
    text = "[A](../src/a%20b.py#L1), [B](../src/b.py), [C](gone.md) and `[D](../d.py)`."
    files = {"src/a b.py": CART, "memory/a.md": memory(text, anchors='[lib, "src/a b.py#none"]')}
    assert project.land(files) == [
        "memory/a.md:2 is anchored to lib, which does not exist",
        "memory/a.md:2 is anchored to src/a b.py#none, which does not exist",
        "memory/a.md:4 links to ../src/b.py, which does not exist",
    ]
    assert project.land({"src/b.py": "", "lib/c.py": "", "memory/a.md": text}) == []


def test_an_anchor_is_changed_until_the_memory_is_edited_or_verified(project):
    def note(**keys):
        return {"memory/a.md": memory(anchors="[src/]", **keys)}

    changed = ["memory/a.md:2 is anchored to src/, which changed"]
    assert project.land({"src/a.py": "1"} | note()) == []
    assert project.land({"src/a.py": "2"}) == changed
    assert project.land({"src/a.py": "1"}) == []
    assert project.land({"src/b.py": "3"}) == changed == project.rescanned()
    assert project.land(note(verified="2026-03-01")) == []
    assert project.land({"src/a.py": "4"}, date="2026-03-01T12:00:00Z") == []
    assert project.land({"src/a.py": "5"}, date="2026-03-02T12:00:00Z") == changed
    project.move("memory/a.md", "memory/b.md")
    assert project.land() == [changed[0].replace("a.md", "b.md")]


def test_of_a_symbol_only_its_own_lines_count_and_no_code_is_stored(project):
    note = memory(anchors="[cart.py#Cart.total, 'src/**/*.py']")
    project.land({"cart.py": TOTALS.format(1, 1), "src/a/b.py": "", "memory/a.md": note})
    assert project.land({"cart.py": "import os\n" + TOTALS.format(1, 2), "src/c.txt": ""}) == []
    commit = project.clone.commit({"cart.py": TOTALS.format("tq7_secret", 2)})
    project.land({"cart.py": TOTALS.format("tq7_secret", 3)})
    [finding] = project.team.call("check", project="shop")
    assert (finding["check"], finding["detail"][-8:-1]) == ("code_changed", commit[:7])
    assert "tq7_secret" not in str(
        project.team.sql("select m::text from jarvis.code_mentions as m")
    )
    assert project.land({"cart.py": CART, "src/a/b.py": "B"}) == [
        "memory/a.md:2 is anchored to src/**/*.py, which changed",
        "memory/a.md:2 is anchored to cart.py#Cart.total, which was removed",
    ]


def test_a_memory_is_warned_of_until_its_finding_is_accepted(project):
    project.land({"a.py": "", "memory/a.md": "See `a.py`."})
    project.land({"a.py": None})
    warning = project.team.call("show", project="shop", target="a")["warning"]
    assert warning.startswith("May be out of date: it names a.py, which was removed on ")
    assert (
        project.land({".jarvis.toml": 'project = "shop"\n[accept]\nmissing_code = ["a.md"]'}) == []
    )
    assert project.team.call("show", project="shop", target="a")["warning"] is None
