"""What `doctor` looks into, with one module for each subject."""

from typing import NamedTuple


class Diagnosis(NamedTuple):
    check: str
    severity: str  # ok, note, warning or error
    detail: str
    remedy: str | None = None
