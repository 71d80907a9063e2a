"""Imports pathlib for a hook, without what only `Path.as_uri` needs.

Before Python 3.13, pathlib imports urllib.parse and so ipaddress, a twentieth of a hook's time. It
also imports ntpath, which searches all of `sys.path` six times for the modules of Windows.
"""

import sys
from importlib import import_module
from types import ModuleType

_HEAVY = "urllib.parse"
_OF_WINDOWS = ("nt", "_winapi")


def load() -> None:
    """Call this before any thread is started."""
    if sys.version_info >= (3, 13) or _HEAVY in sys.modules:
        return
    sys.modules[_HEAVY] = stand_in = ModuleType(_HEAVY)
    vars(stand_in)["quote_from_bytes"] = lambda data: import_module(_HEAVY).quote_from_bytes(data)
    absent = dict.fromkeys(name for name in _OF_WINDOWS if name not in sys.builtin_module_names)
    sys.modules.update(absent)  # type: ignore[arg-type]  # None makes an import fail at once
    try:
        import_module("pathlib")
    finally:
        for name in (_HEAVY, *absent):
            del sys.modules[name]
