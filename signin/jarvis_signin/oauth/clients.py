"""A registered OAuth client, and where it may have people sent."""

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from jarvis_signin.site import LOOPBACK, listed

_MOST_REDIRECTS = 10
_LONGEST_REDIRECT = 1000
# Apps that take the answer through a scheme of their own, by scheme and host. Any other scheme
# could start any program, with a name on the consent page that proves nothing.
_APPS = {("cursor", "anysphere.cursor-mcp"): "Cursor"}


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


def app_at(uri: AnyUrl) -> str | None:
    return _APPS.get((uri.scheme, uri.host or ""))


def check_redirects(uris: list[AnyUrl]) -> list[AnyUrl]:
    """The addresses that people may be sent to. The SDK would accept any, even `javascript:`.

    A client lists every address that it uses anywhere, so one that this server does not allow is
    left out, as long as another remains.
    """
    if not 0 < len(uris) <= _MOST_REDIRECTS or any(len(uri) > _LONGEST_REDIRECT for uri in uris):
        raise _refused(
            f"Give 1 to {_MOST_REDIRECTS} redirects of up to {_LONGEST_REDIRECT} characters."
        )
    for uri in uris:
        if not uri.host or (uri.scheme == "http" and not is_on_this_computer(uri)):
            raise _refused(f"{uri} is neither https nor loopback.")
        if uri.fragment is not None or uri.username or uri.password:
            raise _refused("A redirect may have no fragment, user name or password.")
    objections = {uri: _objection(uri) for uri in uris}
    if all(objections.values()):
        raise _refused(" ".join(objections.values()))
    return [uri for uri, objection in objections.items() if not objection]


def _objection(uri: AnyUrl) -> str:
    if uri.scheme not in ("https", "http") and not app_at(uri):
        return f"{uri} is neither https nor loopback."
    if (hosts := listed("mcp_redirect_hosts")) and uri.host not in hosts:
        return f"{uri.host} is not in this server's mcp_redirect_hosts."
    return ""


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path, uri.query, uri.fragment


def _refused(why: str) -> RegistrationError:
    return RegistrationError("invalid_redirect_uri", why)
