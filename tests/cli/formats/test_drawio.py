from itertools import combinations, pairwise
from xml.etree import ElementTree

from jarvis_cli.formats import drawio


def note(day, text="Text", **parts):
    at = f"2026-03-{day:02}T12:00:00+00:00"
    return {
        "key": "ENG-1",
        "kind": "gotcha",
        "text": text,
        "refs": [],
        "author": "ada",
        "at": at,
    } | parts


def cells(*notes):
    document = ElementTree.fromstring(drawio.story("shop <&>", list(notes)))
    return {cell.get("id"): cell for cell in document.iter("mxCell")}


def box(cell):
    x, y, width, height = (int(cell[0].get(name)) for name in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def test_cards_read_in_order_grow_with_their_text_and_overlap_nothing():
    notes = [*(note(1) for _ in range(6)), note(2, reason="Because. " * 500), note(3, "漢" * 900)]
    found = cells(*notes)
    cards = [box(found[f"card-{number}"]) for number in range(len(notes))]
    assert all((a[1], a[0]) < (b[1], b[0]) for a, b in pairwise(cards))
    assert 2 * (cards[0][3] - cards[0][1]) < cards[6][3] - cards[6][1] < 400
    for a, b in combinations([box(each) for each in found.values() if each.get("vertex")], 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    arrows = [
        (each.get("source"), each.get("target")) for each in found.values() if each.get("edge")
    ]
    assert arrows == list(pairwise(f"card-{number}" for number in range(len(notes))))


def test_a_card_has_each_part_and_an_authors_markup_stays_text():
    parts = {"title": "<img src=x>", "reason": "a & b\x1b\uffff", "files": ["pay/<b>.py"]}
    label = cells(note(1, "Round", **parts))["card-0"].get("value")
    shown = ElementTree.fromstring(f"<p>{label}</p>")
    assert [each.text for each in shown] == [
        "gotcha · ENG-1",
        "<img src=x>",
        "Round",
        "Why: a & b\\x1b",
        "pay/<b>.py",
    ]


def test_a_title_takes_a_whole_first_line_from_the_text_and_never_part_of_one():
    def shown(text):
        label = cells(note(1, text, title="Round"))["card-0"].get("value")
        return [each.text for each in ElementTree.fromstring(f"<p>{label}</p>")][1:]

    assert shown("Rounding loses cents") == ["Round", "Rounding loses cents"]
    assert shown("Round\nDown") == ["Round", "Down"]
