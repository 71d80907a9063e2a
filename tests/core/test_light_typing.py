import pickle

import pytest

from jarvis_core.light_typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int = 9

    @property
    def length(self):
        return self.end - self.start


def test_a_named_tuple_behaves_as_that_of_typing():
    span = Span(2)
    assert (span, span.length, span._replace(end=3).length) == ((2, 9), 7, 1)
    assert (repr(span), span._asdict()) == ("Span(start=2, end=9)", {"start": 2, "end": 9})
    assert pickle.loads(pickle.dumps(span)) == span
    with pytest.raises(AttributeError):
        span.other = 1
    with pytest.raises(TypeError):
        Span(other=1)
