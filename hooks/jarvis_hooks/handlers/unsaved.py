"""The setting `remind_after`: tells an agent, once, that it has saved nothing for that long."""

from __future__ import annotations

import time

from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_hooks.handlers.deadline import with_spine
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.presence import told

_LEAST_WAIT_SECONDS = 0.3
_REMINDER = (
    "Jarvis: no note or handoff has been saved for over {}. If there is progress or a lesson to "
    "keep, run `jarvis handoff save` or `jarvis note add` at the next pause.\n"
)


def reminder(visit: Visit, deadline: float) -> str:
    """Empty unless one is due. The spine knows of saves from anywhere, such as through MCP."""
    checkout, session, project = visit.checkout, visit.session, visit.project.name
    try:
        setting = settings.lookup("remind_after", checkout.kept("config.json"))[0]
        if not (session and (period := settings.seconds_in(setting))):
            return ""
        wait = max(deadline - time.monotonic(), _LEAST_WAIT_SECONDS)
        unsaved = with_spine(wait, lambda c: c.call("unsaved", project=project, session=session))
    except JarvisError:  # startup announces an outage, and a bad setting
        return ""
    since, record = unsaved["since"], f"{session} reminded"
    if since is None or (unsaved["seconds"] or 0) < period:
        return ""
    # Without the record, the reminder would come at every prompt.
    mark = {"since": since}
    is_due = told.load(checkout, record) != mark and told.save(checkout, record, mark)
    return _REMINDER.format(setting) if is_due else ""
