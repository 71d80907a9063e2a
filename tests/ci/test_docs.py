import re
import shlex

from typer.main import get_command

from ci import reference
from jarvis_cli.app import app

PAGES = [reference.DOCS.parent / "README.md", *sorted(reference.DOCS.glob("*.md"))]


def test_the_generated_references_are_current(spine):
    assert (reference.DOCS / "commands.md").read_text() == reference.commands(), (
        "Run `make contract`."
    )
    assert (reference.DOCS / "sql.md").read_text() == reference.sql(spine.database_url("owner"))


def test_every_link_leads_somewhere():
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "code", page.read_text())
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text().lower())
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], (
                    f"{page.name}: {anchor}"
                )


def test_every_command_and_option_that_the_docs_show_exists():
    skill = reference.DOCS.parent / "hooks/jarvis_hooks/skill.md"
    texts = "\n".join(page.read_text() for page in [*PAGES, skill]).replace("\\\n", "")
    shown = re.findall(r"""(?m)(?:`|^|\| |^\$ )jarvis ([a-z](?:"[^"\n]*"|[^`\n|#&])*)""", texts)
    assert len(shown) > 100
    program = get_command(app)
    for line in shown:
        command, words = program, shlex.split(line.replace("'", ""))
        while words and words[0] in getattr(command, "commands", {}):
            command = command.commands[words.pop(0)]
        assert not (
            hasattr(command, "commands") and words and words[0].isalpha() and words[0].islower()
        ), line
        options = {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
        given = words[: words.index("--")] if "--" in words else words
        assert {word for word in given if word.startswith("--")} <= options | {"--help"}, line
