"""Where the relay of a login listens. Hooks import this, so it imports nothing slow."""

import json
import os
import sys

from jarvis_core import places
from jarvis_core.account import checksum
from jarvis_core.local_state import LocalAddress

_LONGEST_ADDRESS = 100  # bytes; the systems' limits are 104 and 108
_READ_BY_LIBPQ = ("PG", "KRB5", "SSL_CERT_")


def identity(database_url: str) -> str:
    """All that decides who a connection logs in as, and which code makes the call.

    A relay serves one identity, so no connection is ever shared between two logins.
    """
    variables = None
    if not isinstance(database_url, LocalAddress):
        names = sorted(name for name in os.environ if name.startswith(_READ_BY_LIBPQ))
        variables = {name: os.environ.get(name) for name in ("HOME", *names)}
    return json.dumps(
        {"address": database_url, "variables": variables, "code": [sys.prefix, __file__]}
    )


def socket_path(identity: str) -> str:
    return f"{places.in_home('relay')}/{checksum(identity)}.sock"


class Address:
    """What to bind or connect to, for a socket in a folder that only this user may enter."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> str:
        folder, name = os.path.split(self._path)
        self._folder = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        about = os.fstat(self._folder)
        if about.st_uid != os.geteuid() or about.st_mode & 0o077:
            os.close(self._folder)
            raise PermissionError(f"{folder} is not private to this user")
        if len(os.fsencode(self._path)) > _LONGEST_ADDRESS and sys.platform == "linux":
            return f"/proc/self/fd/{self._folder}/{name}"
        return self._path

    def __exit__(self, *_: object) -> None:
        os.close(self._folder)
