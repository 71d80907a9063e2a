import pytest

from jarvis_core.errors import JarvisError
from jarvis_core.project import ProjectFile


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_project_file_is_read_as_windows_saves_it(encoding):
    text = "Project = 'shop'\r\nsources = ['./memory/', 'docs\\adr']\r\n"
    assert ProjectFile.parse(text.encode(encoding)) == ProjectFile("shop", ["memory", "docs/adr"])


def test_it_cannot_name_a_server():
    parsed = ProjectFile.parse(b'project = "a"\nsources = "b"\nurl = "https://example.com"')
    assert parsed == ProjectFile("a", ["b"], ignored_keys=("url",))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("project = shop", "line 1"),
        ('sources = ["a"]', "`project` is missing"),
        ('project = "a"\nsources = [1]', "not a list of folders"),
        ('project = "a"\nsources = ["a/../../b"]', "outside the repository"),
        ('project = "a"\nsources = ["/etc"]', "outside the repository"),
        ('project = "a"\nsources = ["docs/*.md"]', "not a plain folder"),
    ],
)
def test_a_bad_one_is_refused_with_its_cause(text, words):
    with pytest.raises(JarvisError, match=words):
        ProjectFile.parse(text.encode())
