"""What was delivered, what stopped an action, and what was never used."""

from starlette.responses import Response

from jarvis_core.errors import UsageError
from jarvis_pages.reading import Reading

_PERIODS = ("7", "30", "90")


def use(reading: Reading) -> Response:
    pager, period = reading.pager(), reading.asked("days") or "30"
    if period not in _PERIODS:
        raise UsageError(f'"{period}" is not a period.', f"Choose {', '.join(_PERIODS)} days.")
    listed = (reading.asked("list") or "delivered").lower()
    found = reading.call(
        "page_use", project=reading.project, days=int(period), list=listed, **pager.arguments
    )
    return reading.listing(
        "use.html",
        pager,
        found["memories"],
        period=period,
        periods=_PERIODS,
        listed=listed,
        **found,
    )
