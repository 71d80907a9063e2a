"""What is known of the local spine between commands: where it lives, its ports, its secrets."""

import _socket  # `socket` takes a hook longer to import than a call does
import json
import os
from contextlib import closing
from pathlib import Path

from jarvis_core import settings
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.files import write_atomically
from jarvis_core.light_typing import NamedTuple

DATABASE = "jarvis"
HOST = "127.0.0.1"


class LocalAddress(str):
    """A database address of the local spine. The user's PG* variables do not apply to it."""


class LocalState(NamedTuple):
    directory: str  # holds the cluster and its log
    bin: str
    account: str | None  # who runs Postgres, which refuses to run as root
    passwords: dict[str, str]
    jwt_secret: str
    port: int = 0
    postgrest_port: int = 0
    postgrest_pid: int = 0  # 0 while the spine is reached directly
    token: str = ""
    reader_token: str = ""  # these two are the HTTP MCP server's
    oauth_token: str = ""
    stopped: bool = False  # set by `jarvis down`; only `jarvis up` starts the spine again

    @staticmethod
    def path() -> Path:
        return settings.in_home("local.json")

    @classmethod
    def load(cls) -> "LocalState | None":
        stored = settings.read_json(cls.path())
        try:
            return cls(**stored) if stored else None
        except TypeError:
            raise JarvisError(
                f"{cls.path()} is damaged or from a newer Jarvis.", "Restore it, or upgrade Jarvis."
            ) from None

    @classmethod
    def in_use(cls) -> "LocalState":
        """The spine that was set up and not stopped, whether or not it is running."""
        state = cls.load()
        if state is None:
            raise UnreachableError(
                "No spine is set up on this machine.",
                "Run `jarvis init` in a repository, `jarvis up`, or `jarvis connect` for a team's.",
            )
        if state.stopped:
            raise UnreachableError("The local spine was stopped.", "`jarvis up` starts it.")
        return state

    def save(self) -> "LocalState":
        write_atomically(self.path(), json.dumps(self._asdict(), indent=2) + "\n", durable=True)
        return self

    @property
    def url(self) -> str | None:
        return f"http://{HOST}:{self.postgrest_port}" if self.postgrest_pid else None

    def database_url(self, role: str, database: str = DATABASE) -> str:
        login = f"jarvis_{role}:{self.passwords[role]}"
        return LocalAddress(f"postgresql://{login}@{HOST}:{self.port}/{database}")

    def needs_start(self) -> bool:
        """Whether a part is down, or a PostgREST binary has turned up since the last start."""
        if not self.token or not _listens(self.port):
            return True
        return not _listens(self.postgrest_port) if self.url else bool(postgrest_binary())


def postgrest_binary() -> Path | None:
    """The one that the local spine uses."""
    return None if settings.get("transport") == "direct" else installed_postgrest()


def installed_postgrest() -> Path | None:
    if chosen := settings.get("postgrest"):
        candidates = [Path(chosen).expanduser().absolute()]
    else:
        folders = [*filter(os.path.isabs, os.get_exec_path()), str(settings.cache() / "bin")]
        candidates = [Path(folder) / "postgrest" for folder in folders]
    return next((path for path in candidates if os.access(path, os.X_OK) and path.is_file()), None)


def usable_port(preferred: int) -> int:
    """The last port if it is free, so that saved addresses still work. Otherwise any free one."""
    with closing(_socket.socket()) as probe:
        probe.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, preferred))
        except OSError:
            probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _listens(port: int) -> bool:
    with closing(_socket.socket()) as probe:
        probe.settimeout(1)
        return probe.connect_ex((HOST, port)) == 0
