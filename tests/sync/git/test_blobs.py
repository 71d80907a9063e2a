"""Blobs that git reads ahead are given to whoever asks for them, in any order."""

import random

import pytest

from jarvis_sync.git.repository import GitError, Repository, failure
from jarvis_sync.reading.decoding import MAX_FILE_BYTES

MISSING = "1" * 40


def test_each_blob_is_its_own_whatever_was_expected(machine, monkeypatch):
    files = {f"{n}.md": f"Note {n}.\n" * n for n in range(250)} | {"5.md": "x" * 2 * MAX_FILE_BYTES}
    clone = machine.repository("blobs", machine.forge())
    clone.commit(files)
    monkeypatch.chdir(clone.root)
    repo = Repository.here()
    tree = repo.tree("HEAD", ["."])
    texts = {tree[path]: text.encode()[: MAX_FILE_BYTES + 1] for path, text in files.items()}
    ids = list(texts)

    for order in (ids, ids[::7], ids[200:] + ids[:9], random.Random(0).choices(ids, k=50)):
        with repo.blobs([*ids[:3], MISSING, None, *ids[3:]]) as content:
            assert [content(blob) for blob in order] == [texts[blob] for blob in order]
    with repo.blobs([MISSING, ids[1]]) as content:
        with pytest.raises(GitError, match=MISSING):
            content(MISSING)
        assert content(ids[1]) == texts[ids[1]]


def test_an_object_that_the_clone_lacks_has_a_remedy():
    error = failure("log", b"fatal: unable to read " + b"9f" * 20)
    assert "git fsck" in error.hint
