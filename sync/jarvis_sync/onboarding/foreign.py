"""Tells a repository's own files from vendored code, test fixtures, templates and examples."""

import re
from itertools import dropwhile
from pathlib import PurePosixPath

from jarvis_sync.onboarding.working_files import WorkingFiles
from jarvis_sync.reading import agent_files

_VENDORED, _FIXTURE, _TEMPLATE, _EXAMPLE = "vendored", "a test fixture", "a template", "an example"
_FOLDERS = {
    _VENDORED: r"node_modules|bower_components|vendor(?:ed|s)?|(?:third|3rd)[-_]?party|externals?"
    r"|extern|deps|site-packages|venv|pods",
    _FIXTURE: r"(?:.*[-_.])?(?:fixtures?|test[-_]?data)|snapshots|goldens?|mocks|test[-_]?cases",
    _TEMPLATE: r"(?:.*[-_.])?templates?|templates?[-_].*|scaffolds?|scaffolding|skeletons?"
    r"|boilerplates?|starters?|.*\{\{.*",
    _EXAMPLE: r"(?:.*[-_.])?(?:examples|samples)|example|sample|demos?",
}
_NAMES = {why: re.compile(rf"(?i)[._]*(?:{names})_*") for why, names in _FOLDERS.items()}
_TESTS = re.compile(r"(?i)_*(?:tests?|e2e|evals?|integration[-_]tests?)_*")
# "0000-template.md" and "adr-template.md" are templates, and "0007-use-a-template.md" is not.
_TEMPLATE_FILE = re.compile(
    r"(?i)[\W_]*(?:(?:[a-z]+[-_])*(?:\d+|x{2,}|n{2,})[-_ .]+)?"
    r"(?:(?:adr|madr|decision|record|rfc|proposal|[a-z]ep)s?[-_ .]*)*"
    r"(?:template|skeleton)(?:[-_.](?:adr|bare|minimal|short|long|full))*"
    r"|(?:[a-z]+[-_])*(?:0+|x{3,}|n{3,})[-_ .].*template"
)


def folder_of_others(files: WorkingFiles, path: str) -> tuple[str, str] | None:
    """The outermost folder that shows that this file is not the team's own, and why."""
    names = path.split("/")[:-1]
    agent_file = agent_files.recognise(path)
    if agent_file:  # within a rule folder, `templates/` holds the rules about templates
        names = agent_file.scope.split("/") if agent_file.scope else []
    among_tests = None
    for depth, name in enumerate(names, 1):
        folder = "/".join(names[:depth])
        if why := next((why for why, pattern in _NAMES.items() if pattern.fullmatch(name)), None):
            # `examples/AGENTS.md` says how to write examples.
            is_about = why == _EXAMPLE and name[-1] in "sS" and folder == "/".join(names)
            return None if is_about and agent_file and not among_tests else (folder, why)
        if f"{folder}/SKILL.md" in files.files:
            return folder, "part of a skill"
        # `tests/AGENTS.md`, `tests/unit/AGENTS.md` and `test/e2e/v2/AGENTS.md` say how to write
        # tests.
        below = list(dropwhile(_TESTS.fullmatch, names[depth:]))
        if _TESTS.fullmatch(name) and (not agent_file or len(below) > 1):
            among_tests = among_tests or ("/".join(names[: depth + 1]), _FIXTURE)
    return among_tests


def is_template(path: str) -> bool:
    return bool(_TEMPLATE_FILE.fullmatch(PurePosixPath(path).stem))


def marked_vendored(files: WorkingFiles, paths: list[str]) -> set[str]:
    """Those that .gitattributes marks as `linguist-vendored`."""
    fields = files.repo.filter("check-attr", "--stdin", "-z", "linguist-vendored", items=paths)
    values = zip(fields[::3], fields[2::3], strict=True)
    return {path for path, value in values if value in ("set", "true")}
