import os
import time

import pytest

from jarvis_sync.publishing import folder_blobs


@pytest.fixture
def note(tmp_path, monkeypatch):
    monkeypatch.setenv("JARVIS_HOME", str(tmp_path / "home"))
    (tmp_path / "a.md").write_text("Deploy on Friday.\n")
    return tmp_path / "a.md"


@pytest.fixture
def settled(monkeypatch):
    monkeypatch.setattr(folder_blobs, "SETTLED_SECONDS", 0.02)
    time.sleep(0.03)


@pytest.fixture
def reads(monkeypatch):
    files, content = [], folder_blobs.content
    monkeypatch.setattr(folder_blobs, "content", lambda file: files.append(file) or content(file))
    return files


def blob(note, remember=True):
    return folder_blobs.blobs(str(note.parent), [note.name], remember=remember)[note.name]


def test_an_untouched_file_is_read_once(note, settled, reads):
    assert blob(note) == blob(note)
    assert len(reads) == 1


def test_a_file_that_was_written_just_now_is_read_again(note, reads):
    os.utime(note, (0, 0))
    assert blob(note) == blob(note)
    assert len(reads) == 2


def test_an_edit_that_keeps_the_size_and_the_modification_time_is_seen(note, settled):
    before, about = blob(note), note.stat()
    note.write_text("Deploy on Monday.\n")
    os.utime(note, ns=(about.st_atime_ns, about.st_mtime_ns))
    assert blob(note) != before


def test_a_dry_run_remembers_nothing(note, settled):
    blob(note, remember=False)
    assert not (note.parent / "home").exists()


def test_a_damaged_memo_is_ignored(note, settled):
    before = blob(note)
    [memo] = (note.parent / "home" / "folders").iterdir()
    memo.write_text('{"cut off')
    assert blob(note) == before
