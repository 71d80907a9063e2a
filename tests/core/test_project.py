import pytest

from jarvis_core.errors import JarvisError
from jarvis_core.project import ProjectFile


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_project_file_is_read_as_windows_saves_it(encoding):
    text = "Project = 'shop'\r\nsources = ['./memory/', 'docs\\adr']\r\n"
    assert ProjectFile.parse(text.encode(encoding)) == ProjectFile("shop", ["memory", "docs/adr"])


def test_it_cannot_name_a_server():
    parsed = ProjectFile.parse(b'project = "a"\nsources = "b"\nurl = "https://example.com"')
    assert parsed == ProjectFile("a", ["b"], ignored_keys=("url",), ignored_lines=(3,))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_unknown_key_is_placed_at_its_line(encoding):
    lines = ["# url = 1", "project = 'a'", "sources = [", "'url']", " URL = 1", '"a b".c = 2']
    lines += ["[accept]", "tool = 'x'", "[tool.x]"]
    parsed = ProjectFile.parse("\r\n".join(lines).encode(encoding))
    assert (parsed.ignored_keys, parsed.ignored_lines) == (("url", "a b", "tool"), (5, 6, 9))
    with pytest.raises(JarvisError, match="toml:3: there is `source` but no"):
        ProjectFile.parse("project = 'a'\n\nsource = 'b'".encode(encoding))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("project = shop", "line 1"),
        ('sources = ["a"]', "`project` is missing"),
        ('project = "a"\nsources = [1]', "not a list of folders"),
        ('project = "a"\nsources = ["a/../../b"]', "outside the repository"),
        ('project = "a"\nsources = ["/etc"]', "outside the repository"),
        ('project = "a"\nsources = ["docs/*.md"]', "not a plain folder"),
        ('project = "a"\nexclude = [1]', "not a list of path globs"),
        ('project = "a"\nexclude = [""]', "would leave out every memory"),
        ('project = "a"\nexclude = ["!a.md"]', "no exceptions"),
        ('project = "a"\nexclude = ["a[.md"]', "never closed"),
        ('project = "a"\nexclude = ["../a.md"]', "leads out of the repository"),
        ('project = "a"\naccept = ["dangling_link"]', "not a table"),
        ('project = "a"\n[accept]\ndangling_link = true', "not a list of globs"),
        ('project = "a"\n[accept]\ndangling_link = [" "]', "is empty"),
        ('project = "a"\n[accept]\n"docs/a.md" = ["dangling_link"]', "not the name of a check"),
        ('project = "a"\n[accept]\nexclude = ["a.md"]', "Move it above"),
    ],
)
def test_a_bad_one_is_refused_with_its_cause(text, words):
    with pytest.raises(JarvisError, match=words):
        ProjectFile.parse(text.encode())


def test_exclude_and_accept_are_read_and_written_back():
    parsed = ProjectFile.parse(
        b"project = 'a'\nexclude = ['docs\\old', '*.draft.md']\n[Accept]\ndangling-link = 'adr/2-*'"
    )
    assert (parsed.sources, parsed.ignored_keys) == (["memory"], ())
    assert parsed.accept == {"dangling_link": ["adr/2-*"]}
    paths = ["docs/old/a.md", "docs/older.md", "memory/b.draft.md", "memory/docs/old/a.md"]
    assert list(filter(parsed.excludes, paths)) == ["docs/old/a.md", "memory/b.draft.md"]
    assert ProjectFile.parse(parsed.to_toml().encode()) == parsed
