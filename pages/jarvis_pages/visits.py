"""Who is at the browser.

A visit is an OAuth grant whose client is this server. Its cookie holds the grant's access and
refresh tokens, so whatever ends an MCP client's sign-in ends a visit too.
"""

import secrets
from typing import Any, NamedTuple

from mcp.server.auth.provider import TokenError
from mcp.shared.auth import OAuthToken
from starlette.requests import Request
from starlette.responses import Response

from jarvis_core.tokens import digest
from jarvis_signin import credentials
from jarvis_signin.oauth.provider import SCOPE, Provider, new_secret
from jarvis_signin.oidc import IdentityProvider
from jarvis_signin.site import Site

WELCOME = "/welcome"  # where a code becomes a visit

_COOKIE_SECONDS = 30 * 24 * 3600  # as long as a refresh token lasts


class Visit(NamedTuple):
    person: str
    viewer: str  # names the person to the spine
    renewed: OAuthToken | None  # new tokens, which the answer must put in the cookie


class Visits:
    def __init__(self, site: Site) -> None:
        self._site, self._client = site, site.pages_client
        self.oidc = IdentityProvider.configured()
        self.provider = Provider(credentials.oauth, site, self.oidc)
        # A browser sends a cookie to every port of a host, so each server has a name of its own.
        # The prefix keeps a sibling domain from planting the cookie.
        self._cookie = f"{'__Host-' * site.is_secure}jarvis-visit-{digest(site.origin)[:8]}"

    async def of(self, request: Request) -> Visit | None:
        access, _, refresh = request.cookies.get(self._cookie, "").partition(".")
        if not access:
            return None
        if visit := await self._holder(access):
            return visit
        renewed = await self._renew(refresh)
        return await self._holder(renewed.access_token, renewed) if renewed else None

    async def _holder(self, access: str, renewed: OAuthToken | None = None) -> Visit | None:
        found = await self.provider.load_access_token(access)
        # The pages show handoffs, which nobody allowed an MCP client to read. So its token fails.
        if found is None or found.client_id != self._client:
            return None
        return Visit(str(found.subject), digest(access), renewed)

    async def _renew(self, refresh: str) -> OAuthToken | None:
        client = await self.provider.get_client(self._client)
        found = client and await self.provider.load_refresh_token(client, refresh)
        if not (client and found and found.client_id == self._client):
            return None
        try:
            return await self.provider.exchange_refresh_token(client, found, [SCOPE])
        except TokenError:
            return None

    def request(self, onward: str) -> str:
        """Starts a sign-in that leads to the page `onward`, and returns its secret."""
        secret = new_secret("request")
        asked = {
            "state": onward,
            "scopes": [SCOPE],
            "code_challenge": secrets.token_urlsafe(32),  # has no verifier, so /token refuses
            "redirect_uri": self._site.origin + WELCOME,
            "redirect_uri_provided_explicitly": True,
        }
        credentials.oauth().call(
            "oauth_visit",
            client=self._client,
            resource=self._site.resource,
            request=asked,
            digest=digest(secret),
        )
        return secret

    def code_for(self, token: str, onward: str) -> str | None:
        """A code for the holder of a Jarvis token, or None if that token is not in force."""
        secret, code, spine = digest(self.request(onward)), new_secret("code"), credentials.oauth()
        outcome = spine.call(
            "oauth_consent", request=secret, code=digest(code), token=digest(token)
        )
        return None if outcome["refused"] else code

    def invitation(self, owner: str, onward: str) -> str:
        """`owner` is the name of a token or a login."""
        secret, code = digest(self.request(onward)), new_secret("code")
        credentials.oauth().call("oauth_invite", request=secret, code=digest(code), principal=owner)
        return f"{self._site.origin}{WELCOME}?code={code}"

    async def redeem(self, code: str) -> tuple[OAuthToken, str] | None:
        """The tokens for a code, and the page that the sign-in leads to."""
        found = await self.provider.look_up("code", code)
        # Exchanging a spent code would end its grant, and a person may well open a link twice.
        if found is None or found["spent"] or found["client"] != self._client:
            return None
        client = await self.provider.get_client(self._client)
        loaded = client and await self.provider.load_authorization_code(client, code)
        if not (client and loaded):
            return None
        try:
            issued = await self.provider.exchange_authorization_code(client, loaded)
        except TokenError:
            return None
        return issued, found["request"]["state"] or "/"

    def keep(self, response: Response, issued: OAuthToken) -> None:
        tokens = f"{issued.access_token}.{issued.refresh_token}"
        response.set_cookie(self._cookie, tokens, _COOKIE_SECONDS, **self._cookie_flags())

    async def end(self, request: Request, response: Response) -> None:
        if refresh := request.cookies.get(self._cookie, "").partition(".")[2]:
            await self.provider.call("oauth_revoke", digest=digest(refresh))
        response.delete_cookie(self._cookie, **self._cookie_flags())

    def _cookie_flags(self) -> dict[str, Any]:
        return {"secure": self._site.is_secure, "httponly": True, "samesite": "lax"}
