"""Reaches the spine as the holder of a token, with PostgREST or without."""

from jarvis_core import settings, tokens
from jarvis_core.client import Client, local_state
from jarvis_core.direct import DirectClient
from jarvis_core.errors import JarvisError
from jarvis_core.postgrest import PostgrestClient


class NotOfferedError(JarvisError):
    pass


def client_of(token: str) -> Client:
    """The spine checks on each call that the token is not revoked."""
    timeout = float(settings.get("timeout"))
    if url := settings.get("url"):
        return PostgrestClient(url, token, settings.get("apikey"), timeout)
    # The spine takes only this login's word on whose token a call carries.
    if settings.is_remote():
        login, secret = settings.get("authenticator_database_url"), settings.get("jwt_secret")
        if not (login and secret):
            raise NotOfferedError(
                "This server cannot check tokens.",
                "Its owner has to set JARVIS_AUTHENTICATOR_DATABASE_URL and JARVIS_JWT_SECRET.",
            )
    else:
        state = local_state(revive=True)
        login, secret = state.database_url("authenticator"), state.jwt_secret
    principal, role = tokens.verify(secret, token)
    return DirectClient(login, timeout, role=role, is_pooled=True, principal=principal)
