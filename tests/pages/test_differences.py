from hypothesis import given, settings
from hypothesis import strategies as st

from jarvis_pages.differences import between

texts = st.lists(st.text("ab .\t<é", max_size=8), min_size=1, max_size=12)


def text_of(line):
    return "".join(text for text, _ in line.parts)


@settings(max_examples=50)
@given(texts, texts)
def test_the_differences_turn_one_text_into_the_other(old, new):
    runs = between("\n".join(old) + "\n", "\n".join(new) + "\n", 3, 5)
    lines = [line for run in runs for line in run]
    for line in lines:
        source, first = (old, 3) if line.change == "removed" else (new, 5)
        assert text_of(line) == source[line.number - first]
    gone, come = ({line.number for line in lines if line.change == c} for c in ("removed", "added"))
    assert [text for n, text in enumerate(old, 3) if n not in gone] == [
        text for n, text in enumerate(new, 5) if n not in come
    ]


def marked(before, after):
    [run] = between(before, after, 1, 1)
    return [text.strip() for line in run for text, is_marked in line.parts if is_marked]


def test_only_the_changed_word_is_marked_in_a_paragraph_that_was_wrapped_again():
    assert marked("Keys last one\nhour at most.", "Keys last two hour\nat most.") == ["one", "two"]


def test_nothing_is_marked_in_a_line_that_was_rewritten():
    assert marked("Keys last one hour", "Ask the platform team") == []
