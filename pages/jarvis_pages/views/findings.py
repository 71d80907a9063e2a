"""What `jarvis check` finds."""

from starlette.responses import Response

from jarvis_pages.reading import Reading


def findings(reading: Reading) -> Response:
    pager, check = reading.pager(), reading.asked("check")
    found = reading.call("page_findings", project=reading.project, name=check, **pager.arguments)
    acceptances = reading.call("acceptances", project=reading.project)
    accepted = sum(each["accepted"] for each in acceptances)
    return reading.listing(
        "findings.html", pager, found["findings"], check=check, accepted=accepted, **found
    )
