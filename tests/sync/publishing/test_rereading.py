"""What an older reader stored is corrected once, and stays corrected."""

from contextlib import contextmanager

import pytest

from jarvis_core.reader import READER_VERSION
from jarvis_sync.publishing import plan, publish
from jarvis_sync.reading import document
from jarvis_sync.reading.problems import RejectedError
from tests.support.world import paths

FILES = {"a.md": "---\ntrigger: always_on\n---\nOne.\n", "b.md": "Two.\n"}


@contextmanager
def older_reader():
    """Takes every file for soft, and rejects b.md."""
    read = document.read

    def misread(path, *rest, **options):
        if path == "b.md":
            raise RejectedError(1, "not understood.")
        found, warnings = read(path, *rest, **options)
        return found | {"tier": "soft", "reader": READER_VERSION - 1}, warnings

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(document, "read", misread)
        for module in (plan, publish):
            patch.setattr(module, "READER_VERSION", READER_VERSION - 1)
        yield


def state(team):
    rules, findings = team.call("rules", project="shop"), team.call("check", project="shop")
    return paths(rules), [finding["subject"] for finding in findings]


def test_a_correction_is_no_change_happens_once_and_is_not_undone(team):
    with older_reader():
        team.publish(FILES)
    log = team.call("log", project="shop", target="a")
    assert state(team) == ([], ["b.md"])

    report = team.publish({})
    assert (report.added, report.updated, state(team)) == (1, 0, (["a.md"], []))
    rows = team.fingerprint()
    team.publish({})
    assert team.fingerprint() == rows

    team.sql("update jarvis.sources set reread = true where workspace_id = %s", team.id)
    with older_reader():
        team.publish({})
    assert state(team) == (["a.md"], [])
    team.publish({})
    assert team.call("log", project="shop", target="a") == log


def test_what_an_older_reader_publishes_later_is_corrected_too(team):
    team.publish(FILES)
    with older_reader():
        team.publish({path: f"{text}More.\n" for path, text in FILES.items()})
    assert state(team) == ([], ["b.md"])
    team.publish({})
    assert state(team) == (["a.md"], [])
    assert len(team.call("log", project="shop", target="a")) == 2


def test_a_newer_reader_cannot_change_a_text_without_a_revision(team, monkeypatch):
    with older_reader():
        team.publish(FILES)
    read = document.read
    monkeypatch.setattr(
        document, "read", lambda *given, **more: (read(*given, **more)[0] | {"body": "Other."}, [])
    )
    team.publish({})
    assert len(team.call("log", project="shop", target="a")) == 2


def test_a_correction_does_not_bring_back_what_was_redacted(team):
    with older_reader():
        team.publish({"a.md": "The door opens to swordfish.\n"})
    team.sql("""select api.redact('["swordfish"]', 'leak', %s)""", team.name)
    team.publish({})
    assert "swordfish" not in str(team.fingerprint())
