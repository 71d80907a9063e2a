"""Words a handoff for a model, within a bound."""

from jarvis_core.rows.handoffs import Handoff
from jarvis_core.untrusted import clip
from jarvis_sync.exchange import handoff_file

_LONGEST_SECTION = 5000
_LONGEST_ITEM = 400
_MOST_ITEMS = 15


def text(handoff: Handoff) -> tuple[str, bool]:
    """The text, and whether it is shortened. Each section is cut alone, so none is lost."""
    short = handoff.copy()
    for section in ("now", "next", "running"):
        short[section] = clip(handoff[section], _LONGEST_SECTION)
    short["done"] = [
        {**item, "text": clip(item["text"], _LONGEST_ITEM)}
        for item in handoff["done"][-_MOST_ITEMS:]
    ]
    short["decisions"] = [
        {
            **item,
            "text": clip(item["text"], _LONGEST_ITEM),
            "reason": item["reason"] and clip(item["reason"], _LONGEST_ITEM),
        }
        for item in handoff["decisions"][-_MOST_ITEMS:]
    ]
    # The first are kept, because a question is answered by its number.
    short["questions"] = [clip(each, _LONGEST_ITEM) for each in handoff["questions"][:_MOST_ITEMS]]
    parts = [handoff_file.render(short, escape=False)]
    for work in handoff["unlogged"][-3:]:
        lines = [f"- {each['commit'][:7]} {each['subject']}" for each in work["commits"]]
        lines.append(f"Files: {', '.join(work['files']) or 'none'}")
        heading = f"## Unlogged work of a session that ended {work['at'][:16]}"
        parts.append(clip("\n".join([heading, "", *lines]), 1500))
    return "\n\n".join(parts), short != handoff or len(handoff["unlogged"]) > 3
