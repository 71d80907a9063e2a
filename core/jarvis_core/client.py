"""The one way to talk to a spine: `call(name, **arguments)`, over either transport."""

from jarvis_core import settings, tie
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.light_typing import TYPE_CHECKING, Any, Protocol
from jarvis_core.local_state import LocalState

if TYPE_CHECKING:
    from jarvis_core.rows.calls import Call


class Client(Protocol):
    transport: str
    url: str  # without credentials

    if TYPE_CHECKING:  # mypy knows the row that each function returns

        @property
        def call(self) -> "Call": ...

    else:

        def call(self, function: str, /, **arguments: Any) -> Any:
            """Run `api.<function>`. An argument that is None takes its SQL default."""

    def within(self, seconds: float) -> "Client":
        """The same spine with another deadline for each call."""

    def reading(self, viewer: str = "") -> "Client":
        """The same spine, for STABLE functions in read-only transactions.

        `viewer` is the digest of a bearer token. The calls then see that person's private sources.
        """


def connect(*, revive: bool = True, is_resident: bool = False) -> Client:
    """The configured spine, or else the local one. With `revive`, a local spine that a reboot
    stopped is started again. A process that `is_resident`, such as a server, needs no relay."""
    timeout = float(settings.get("timeout"))
    if url := settings.get("url"):
        return _postgrest(url, settings.get("token"), settings.get("apikey"), timeout)
    if database_url := settings.get("database_url"):
        return _direct(database_url, timeout, is_resident)
    state = local_state(revive)
    if state.url:
        return _postgrest(state.url, settings.get("token") or state.token, "", timeout)
    return _direct(state.database_url("writer"), timeout, is_resident)


def has_spine() -> bool:
    """Whether this machine was ever set up with a spine."""
    return settings.is_remote() or LocalState.path().exists()


def owner_url() -> str:
    """Where the database's owner logs in. Migrations and administration never use PostgREST."""
    if database_url := settings.get("database_url"):
        return database_url
    if settings.get("url"):
        holder = "repository" if tie.in_force() else "machine"
        raise JarvisError(
            f"Only the database's owner can do this, and this {holder} holds just a token.",
            "Set JARVIS_DATABASE_URL to the owner's Postgres address."
            + " For this machine's own spine, run it in another folder." * (holder != "machine"),
        )
    return local_state(revive=True).database_url("owner")


def login_url(role: str) -> str:
    if role == "owner":
        return owner_url()
    if settings.is_remote():
        raise JarvisError(
            f"This machine does not know the password of jarvis_{role} on a remote spine.",
            f"The database's owner sets one with `alter role jarvis_{role} password '…'`.",
        )
    return local_state(revive=True).database_url(role)


def catalogue_url() -> str:
    """Any login that can read the catalogue, which PostgREST does not serve."""
    if settings.get("url") and not settings.get("database_url"):
        raise JarvisError(
            "This needs a database login, and this machine holds just a token.",
            "Set JARVIS_DATABASE_URL; jarvis_reader's address will do.",
        )
    return settings.get("database_url") or login_url("reader")


def connect_as_owner() -> Client:
    from jarvis_core.direct import DirectClient

    return DirectClient(owner_url(), timeout=600, as_owner=True)


def _postgrest(url: str, token: str, apikey: str, timeout: float) -> Client:
    # A hook loads only the transport that it uses.
    from jarvis_core.postgrest import PostgrestClient

    return PostgrestClient(url, token, apikey, timeout)


def _direct(database_url: str, timeout: float, is_resident: bool) -> Client:
    if not is_resident and settings.get("relay") == "yes":
        from jarvis_core.relay.client import Relay, RelayedClient

        return RelayedClient(Relay(database_url), timeout)
    # Importing psycopg takes longer than a whole hook does without it.
    from jarvis_core.direct import DirectClient

    return DirectClient(database_url, timeout, is_pooled=True)


def local_state(revive: bool) -> LocalState:
    if tie.in_force() == tie.LOST:
        raise UnreachableError(
            f"This repository has a spine of its own, but {settings.home()} lacks its address.",
            "Run `jarvis connect ADDRESS --here` again, or `jarvis connect --here --unset`.",
        )
    state = LocalState.in_use()
    if revive and state.needs_start():
        from jarvis_core.local import spine

        return spine.revive()
    return state
