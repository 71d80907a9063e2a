"""A guard that has matched, and what the agent is told about it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_core.rows.startup import Guard

# Jarvis's own guard, which holds in every project and cannot be paused.
NO_PAUSING: Guard = {
    "decision": "deny",
    "on": "commands",
    "glob": "jarvis guard {pause,resume} *",
    "title": "Only a person may pause or resume a guard, or turn Jarvis off in this clone",
    "path": "",
}
_UNREAD = (
    "This line is too long, is nested too deeply, or reaches too many files, to be checked against "
    "the team's hard rules."
)
_WAY_OUT = "Only a person can pause this rule; `jarvis guard --help` tells them how."


class Objection:
    def __init__(self, guard: Guard, subject: str | None) -> None:
        self.guard = guard
        self.subject = subject  # the command or path that matched; None if it cannot be read
        self.root = ""  # of the project whose guard it is; empty for Jarvis's own
        self.branch = ""  # the one that `on_branches` matched; with a `$`, one that it may match

    @property
    def decision(self) -> str:
        return "ask" if "$" in self.branch else self.guard["decision"]

    @property
    def reason(self) -> str:
        if self.subject is None:
            return _UNREAD
        if self.guard is NO_PAUSING:
            return f"{self.guard['title']}. If a rule is in your way, tell the person you work for."
        reason = self._finding(self.subject)
        if advice := self.guard.get("advice"):
            reason += f' The rule says: "{advice}"'
        if self.decision == "deny":
            reason += f" {_WAY_OUT}"
        # The agent shows this in its terminal, where a title's escape codes would act.
        return "".join(c if c.isprintable() or c == "\u3000" else ascii(c)[1:-1] for c in reason)

    def _finding(self, subject: str) -> str:
        guard = self.guard
        verb = "forbids" if self.decision == "deny" else "needs a person's consent for"
        subject = subject if len(subject) <= 200 else subject[:200] + "…"
        action = f"`{subject}`" if guard["on"] == "commands" else f"changing {subject or '.'}"
        where = f" on branch {self.branch[:100]}" if self.branch else ""
        if "$" in self.branch:
            where = " on a branch that the line does not name, and that may be guarded"
        return (
            f'The team\'s hard rule "{guard["title"]}" ({guard["path"]}) {verb} {action}, '
            f"which matches `{guard['glob']}`{where}."
        )
