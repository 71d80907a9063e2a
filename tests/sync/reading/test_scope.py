import pytest

from jarvis_sync.reading import memory_file


def read(keys, path=".cursor/rules/a.mdc"):
    text = f"---\n{keys}\n---\nBody.\n" if keys else "Body.\n"
    return memory_file.read(path, text.encode(), memory_file.Vocabulary())


@pytest.mark.parametrize(
    "keys",
    [
        "globs: *.ts, src/*.{a,b}",
        "globs: *.ts,src/*.{a,b}",
        "globs: [*.ts, src/*.{a,b}]",
        'globs: "*.ts", "src/*.{a,b}"',
        "paths:\n  - '*.ts'\n  - src/*.{a,b}",
        "applyTo: '*.ts,src/*.{a,b}'",
        "inclusion: fileMatch\nfileMatchPattern: ['*.ts', 'src\\*.{a,b}']",
    ],
)
def test_a_scope_is_read_in_every_tools_spelling(keys):
    document, warnings = read(keys)
    assert (document["paths"], document["tier"]) == (["*.ts", "src/*.{a,b}"], "medium")
    assert warnings == []


@pytest.mark.parametrize(
    ("path", "keys", "paths"),
    [
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: false", []),
        ("AGENTS.md", "", []),
        ("apps/web/AGENTS.md", "", ["apps/web/**"]),
        ("app/[id]/CLAUDE.md", "", ["app/[[]id]/**"]),
        ("web/.cursor/rules/a.mdc", "globs: *.ts, src/**, web/x/*", ["web/**/*.ts", "web/src/**", "web/x/*"]),
    ],
)  # fmt: skip
def test_a_nested_file_is_scoped_to_its_folder(path, keys, paths):
    document = read(keys, path).document
    assert (document["paths"], document["type"], document["tier"]) == (paths, "rule", "medium")


@pytest.mark.parametrize("glob", ["!gen/**", "src/{a", "../x"])
def test_a_glob_that_cannot_work_is_named_and_the_others_hold(glob):
    document, [warning] = read(f"paths: ['{glob}', 'lib/**']")
    assert document["paths"] == ["lib/**"]
    assert f'"{glob}" is ignored' in warning.message


@pytest.mark.parametrize(
    ("keys", "tier"),
    [
        ("trigger: always_on", "hard"),
        ("Inclusion: Always", "hard"),
        ("applyTo: **", "hard"),
        ("applyTo: '**/*'", "hard"),
        ("type: always_apply", "hard"),
        ("permalink: a\n---\n---\nalwaysApply: true", "hard"),
        ("trigger: always_on\ntier: soft", "soft"),
        ("trigger: model_decision", "medium"),
        ("globs: **", "medium"),
    ],
)
def test_every_tools_mark_for_always_on(keys, tier):
    document, warnings = read(keys)
    assert (document["tier"], document["body"], warnings) == (tier, "Body.\n", [])


def test_prose_between_rules_is_no_second_frontmatter():
    assert read("title: A\n---\n---\nNote: ask first").document["body"].startswith("---\nNote")


def test_an_instruction_file_may_open_with_a_rule_and_is_named_by_its_path():
    text = b"---\nIMPORTANT: run the tests.\n\n# CLAUDE.md\n"
    document, warnings = memory_file.read("web/CLAUDE.md", text, memory_file.Vocabulary())
    assert (document["title"], document["body_line"], warnings) == ("web/CLAUDE.md", 1, [])
