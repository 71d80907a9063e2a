"""A registered OAuth client, and where it may have people sent."""

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from jarvis_signin.site import LOOPBACK, listed

_MOST_REDIRECTS = 10
_LONGEST_REDIRECT = 1000


class RegisteredClient(OAuthClientInformationFull):
    secret_digest: str | None = None

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Accepts any scope.

        Every client gets the only real one, and hosts add others unasked, such as offline_access.
        """
        return (requested_scope or "").split()

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A native app listens on whichever port is free (RFC 8252, 7.3)."""
        if redirect_uri and is_on_this_computer(redirect_uri):
            registered = map(_without_port, self.redirect_uris or ())
            if _without_port(redirect_uri) in registered:
                return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def is_on_this_computer(uri: AnyUrl) -> bool:
    return uri.scheme == "http" and uri.host in LOOPBACK


def check_redirects(uris: list[AnyUrl]) -> None:
    """Allows only https and loopback. The SDK would accept any scheme, even `javascript:`."""
    if len(uris) > _MOST_REDIRECTS or any(len(uri) > _LONGEST_REDIRECT for uri in uris):
        raise _refused(f"Give up to {_MOST_REDIRECTS} of up to {_LONGEST_REDIRECT} characters.")
    hosts = listed("mcp_redirect_hosts")
    for uri in uris:
        if uri.scheme != "https" and not is_on_this_computer(uri):
            raise _refused(f"{uri} is neither https nor loopback.")
        if uri.fragment is not None or uri.username or uri.password:
            raise _refused("A redirect may have no fragment, user name or password.")
        if hosts and uri.host not in hosts:
            raise _refused(f"{uri.host} is not in this server's mcp_redirect_hosts.")


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path, uri.query, uri.fragment


def _refused(why: str) -> RegistrationError:
    return RegistrationError("invalid_redirect_uri", why)
