from collections import Counter

import pytest

from ci.bench import clock, work
from ci.bench.notes import HARD_RULES, Notes
from ci.bench.table import Row, report
from ci.stage import Stage
from jarvis_core.errors import JarvisError
from jarvis_sync.reading.memory_file import Vocabulary, read

NOTES = Notes(200)


def test_generated_files_are_valid_memories_of_about_1500_bytes_with_three_live_links():
    texts = {NOTES.path(n): NOTES.text(n) for n in range(NOTES.count)}
    vocabulary = Vocabulary(relations=("rests_on",))
    readings = [read(path, text.encode(), vocabulary) for path, text in texts.items()]
    documents = [reading.document for reading in readings if not reading.warnings]
    links = [link["target"] for document in documents for link in document["links"]]

    assert len(documents) == NOTES.count
    assert 1400 < sum(map(len, texts.values())) / NOTES.count < 1600
    assert len(links) / NOTES.count == pytest.approx(3, abs=0.05)
    assert set(links) <= {NOTES.stem(n) for n in range(NOTES.count)}
    assert [document["tier"] for document in documents].count("hard") == HARD_RULES


def test_generated_words_follow_zipfs_law():
    used = Counter(" ".join(map(NOTES.text, range(NOTES.count))).lower().replace(".", "").split())
    assert used[NOTES.words[0]] / used[NOTES.words[9]] == pytest.approx(10, rel=0.25)
    assert len(used) > 8000


def test_the_table_says_which_targets_are_missed():
    rows = [
        Row("quick", 0.3, 2, "peer", 0.15),
        Row("slow", 0.0031, 0.02, "peer", 0.15),
        Row("heavy", 201, target=200, unit="MB"),
    ]
    assert report(rows).splitlines()[2:] == [
        "| quick | 300 ms | peer: 2.0 s | 0.15 × | 0.15 × | met |",
        "| slow | 3.1 ms | peer: 20 ms | 0.15 × | 0.15 × | **missed** |",
        "| heavy | 201 MB |  |  | 200 MB | **missed** |",
    ]
    assert report([Row("alone", 2)]) == "| Work | Jarvis |\n| --- | --- |\n| alone | 2.0 s |"


def test_the_report_has_both_transports_side_by_side_and_names_the_one_that_misses():
    rows = [
        Row("sync", 0.2, 2, "peer", 0.15, postgrest=0.4),
        Row("folder", 0.1, 2, "peer", 0.15),
        Row("free", 0.1, 2, "peer", postgrest=0.1),
    ]
    assert report(rows).splitlines()[2:] == [
        "| sync | peer: 2.0 s | 0.10 × (200 ms) | 0.20 × (400 ms) | 0.15 × | **missed** on PostgREST |",
        "| folder | peer: 2.0 s | 0.05 × (100 ms) |  | 0.15 × | met |",
        "| free | peer: 2.0 s | 0.05 × (100 ms) | 0.05 × (100 ms) |  |  |",
    ]


def test_the_warming_round_does_not_count():
    assert clock.medians(2, [90, 1, 3].__getitem__, [0, 5, 7].__getitem__) == [2, 6]


def test_a_sync_that_did_other_work_than_expected_is_not_timed(machine, tmp_path):
    scene = Stage(tmp_path)
    scene.environment = machine.env
    options = ("--dir", Notes(3).write(tmp_path / "notes"), "--project", work.PROJECT)
    assert 10 < work.first_sync(scene, tmp_path, *options, added=3).megabytes < 200
    with pytest.raises(JarvisError, match="went wrong"):
        work.sync(scene, tmp_path, *options, updated=1)
