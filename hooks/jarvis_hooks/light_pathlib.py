"""Imports pathlib for a hook, without what only `Path.as_uri` needs.

Before Python 3.13, pathlib imports urllib.parse and so ipaddress, a twentieth of a hook's time.
"""

import sys
from importlib import import_module
from types import ModuleType

_HEAVY = "urllib.parse"


def load() -> None:
    """Call this before any thread is started."""
    if sys.version_info >= (3, 13) or _HEAVY in sys.modules:
        return
    sys.modules[_HEAVY] = stand_in = ModuleType(_HEAVY)
    vars(stand_in)["quote_from_bytes"] = lambda data: import_module(_HEAVY).quote_from_bytes(data)
    try:
        import_module("pathlib")
    finally:
        del sys.modules[_HEAVY]
