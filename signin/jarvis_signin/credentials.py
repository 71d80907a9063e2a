"""The two credentials of the HTTP server: one reads memories, the other keeps OAuth state."""

from jarvis_core import settings
from jarvis_core.client import Client, connect, local_state
from jarvis_core.direct import DirectClient
from jarvis_core.errors import JarvisError, NotAllowedError
from jarvis_core.postgrest import PostgrestClient

_NOBODY = "nobody"
_HOW_TO_GET_ONE = (
    "Set JARVIS_OAUTH_TOKEN to a token from `jarvis token create --name mcp-oauth --role oauth`, "
    "or JARVIS_OAUTH_DATABASE_URL to a Postgres address of jarvis_oauth."
)


def reader(viewer: str | None) -> Client:
    """`viewer` is a token's digest. Of private memories, only that token's person's are seen."""
    is_given = settings.is_remote() or settings.get("token")
    client = connect(is_resident=True) if is_given else _local("reader")
    return client.reading(viewer or _NOBODY)


def oauth() -> Client:
    timeout = float(settings.get("timeout"))
    token, database_url = settings.get("oauth_token"), settings.get("oauth_database_url")
    if token and not settings.is_remote():
        return _local("oauth", token)
    if token and settings.get("url"):
        return PostgrestClient(settings.get("url"), token, settings.get("apikey"), timeout)
    # The owner's login can step down to this role.
    if database_url := database_url or settings.get("database_url"):
        return DirectClient(database_url, timeout, role="jarvis_oauth", is_pooled=True)
    if settings.is_remote():
        raise JarvisError("The HTTP server has no credential for OAuth state.", _HOW_TO_GET_ONE)
    return _local("oauth")


def check() -> tuple[str, list[str]]:
    """Checks that both credentials are in one workspace. Returns its name, and any warnings."""
    status = reader(None).call("mcp_status")
    if status["viewer"] != _NOBODY:
        raise JarvisError(
            "Something in front of PostgREST drops the Jarvis-Viewer header.",
            "Let it through: it keeps one person's private memories from another.",
        )
    try:
        workspace = oauth().call("oauth_status")["workspace"]
    except NotAllowedError as error:
        raise JarvisError(f"For OAuth state: {error.message}", _HOW_TO_GET_ONE) from None
    if workspace != status["workspace"]:
        raise JarvisError(
            f'The server reads workspace "{status["workspace"]}", '
            f'but its OAuth credential is for "{workspace}".',
            "Make one with `jarvis token create --name mcp-oauth --role oauth "
            f"--workspace {status['workspace']}`.",
        )
    warnings = []
    if status["role"] not in ("reader", "mcp"):
        warnings.append(f"The server holds the {status['role']} role; a reader's is all it needs.")
    if settings.get("jwt_secret"):
        warnings.append("The server has no use for the JWT secret. Run it without that setting.")
    return workspace, warnings


def _local(role: str, token: str = "") -> Client:
    state, timeout = local_state(revive=True), float(settings.get("timeout"))
    if state.url is None:
        return DirectClient(state.database_url(role), timeout, is_pooled=True)
    token = token or (state.oauth_token if role == "oauth" else state.reader_token)
    return PostgrestClient(state.url, token, "", timeout)
