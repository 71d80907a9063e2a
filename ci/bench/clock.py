"""Takes times so that a busy moment on the machine favours neither side of a ratio."""

import statistics
from collections.abc import Callable

Trial = Callable[[int], float]  # given the round's number, does the work and returns its seconds


def medians(rounds: int, *trials: Trial) -> list[float]:
    """The trials take turns. A first round warms every cache, and does not count."""
    times = [[trial(number) for trial in trials] for number in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]
