"""A project whose files release 0.1.0 reads wrongly."""

RECORD = "memory/adr/SHOP-ADR-0002-redis.md"
_TEXT = "---\ntier: hard\n---\n# Sessions in Redis\n\nIt is fast.\n\n## Status\n\n{}\n"
_FILES = {
    RECORD: _TEXT.format("Accepted"),
    "memory/cents.md": "---\npermalink: x\n---\n\n---\ntier: hard\n---\nKeep whole cents.\n",
    "memory/refunds.md": "---\nname: Refund window\n---\n14 days.\n\n## Background\n\nLegal.\n",
}
HISTORY = ("log", f"blame {RECORD}", "blame refunds")
READS = (*HISTORY, "blame cents", "list")


def start_project(machine):
    repo = machine.repository("records", machine.forge("records"))
    repo.commit(_FILES, "Ada", "2026-01-01T12:00:00Z")
    repo.commit({RECORD: _TEXT.format("Rejected")}, "Bo", "2026-02-01T12:00:00Z")
    repo.push("-u", "origin", "main")
    repo.jarvis("init")
    return repo
