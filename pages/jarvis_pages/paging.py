"""Which part of a long list a page shows, and the addresses of the other parts."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from jarvis_core.errors import UsageError
from jarvis_pages import addresses


class Pager(NamedTuple):
    number: int
    size: int
    path: str
    query: Mapping[str, str]

    @classmethod
    def of(cls, path: str, query: Mapping[str, str], size: int) -> "Pager":
        given = query.get("page") or "1"
        if not re.fullmatch(r"[1-9][0-9]{0,5}", given):
            raise UsageError(f'There is no page "{given}".', "Pages are numbered from 1.")
        return cls(int(given), size, path, query)

    @property
    def skip(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return self.number * self.size

    @property
    def arguments(self) -> dict[str, int]:
        return {"skip": self.skip, "max_results": self.size}

    def address(self, number: int) -> str:
        return addresses.at(self.path, **{**self.query, "page": number > 1 and number})
