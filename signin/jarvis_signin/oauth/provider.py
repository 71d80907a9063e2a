"""What the SDK's OAuth handlers ask for, answered by `api.oauth_*`. Only digests are sent there."""

import re
import secrets
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from anyio import Lock, to_thread
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

from jarvis_core.client import Client
from jarvis_core.rows.access import Authorization
from jarvis_core.tokens import digest
from jarvis_core.untrusted import label
from jarvis_signin.oauth import pages, sealing
from jarvis_signin.oauth.clients import RegisteredClient, check_redirects
from jarvis_signin.oidc import IdentityProvider
from jarvis_signin.site import Site

Row = TypeVar("Row")

SCOPE = "read"

_KEPT = {"client_id", "redirect_uris", "grant_types", "token_endpoint_auth_method"}


def new_secret(kind: str) -> str:
    """The prefix lets a secret scanner know one that has leaked."""
    return f"jarvis_{kind}_{secrets.token_urlsafe(32)}"


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(
        self, spine: Callable[[], Client], site: Site, oidc: IdentityProvider | None = None
    ) -> None:
        self._spine, self._site, self._oidc = spine, site, oidc
        self._turns: WeakValueDictionary[str, Lock] = WeakValueDictionary()

    async def ask(self, work: Callable[[Client], Row]) -> Row:
        """Runs in a thread, because a call to the spine blocks."""
        return await to_thread.run_sync(lambda: work(self._spine()))

    async def call(self, function: Any, /, **arguments: Any) -> Any:
        """Like `ask`, for a call whose answer is not read by key."""
        return await self.ask(lambda spine: spine.call(function, **arguments))

    async def look_up(self, kind: str, secret: str) -> Authorization | None:
        """Finds a grant of this server, and ignores those of others that share the spine."""
        found = await self.ask(
            lambda spine: spine.call("oauth_lookup", kind=kind, digest=digest(secret))
        )
        return found if found and found["resource"] == self._site.resource else None

    async def get_client(self, client_id: str) -> RegisteredClient | None:
        found = client_id.isprintable() and await self.call("oauth_client", client=client_id)
        return RegisteredClient.model_validate(found) if found else None

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        # The SDK answers with this object, so the client learns which addresses were kept.
        client_info.redirect_uris = check_redirects(client_info.redirect_uris or [])
        metadata = client_info.model_dump(mode="json", include=_KEPT)
        await self.call(
            "oauth_register",
            client=client_info.client_id,
            metadata=metadata | {"client_name": label(client_info.client_name or "", 80)},
            secret_digest=client_info.client_secret and digest(client_info.client_secret),
        )

    async def authorize(
        self, client: OAuthClientInformationFull, params: AuthorizationParams
    ) -> str:
        if params.resource and not self._site.is_resource(params.resource):
            raise AuthorizeError("invalid_target", f"The resource here is {self._site.resource}.")
        if not re.fullmatch(r"[A-Za-z0-9_-]{43}", params.code_challenge):
            raise AuthorizeError("invalid_request", "code_challenge is not an S256 challenge.")
        state = params.state or ""
        if len(state) > 4000 or not (state + "".join(params.scopes or ())).isprintable():
            raise AuthorizeError("invalid_request", "state or scope is too long, or is not text.")
        request = new_secret("request")
        await self.call(
            "oauth_begin",
            client=client.client_id,
            resource=self._site.resource,
            request=params.model_dump(mode="json", exclude={"resource"}),
            digest=digest(request),
        )
        return f"{self._site.origin}{pages.SIGN_IN}?request={request}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        """Returns a spent code too, so that the exchange notices its reuse and ends the grant."""
        found = await self.look_up("code", authorization_code)
        if found is None:
            return None
        return AuthorizationCode.model_validate(
            {
                "code": authorization_code,
                "client_id": found["client"],
                "expires_at": found["expires_at"],
                **found["request"],
            }
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        return await self._exchange(client, "code", authorization_code.code)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> RefreshToken | None:
        found = await self.look_up("refresh", refresh_token)
        if found is None:
            return None
        scopes = [SCOPE, *found["request"]["scopes"]]  # a client may ask again for what it asked
        return RefreshToken(token=refresh_token, client_id=found["client"], scopes=scopes)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        secret = refresh_token.token
        # The sessions of one sign-in take turns, since the provider's token may work only once.
        # Other instances do not share this lock, a limit that docs/team.md states.
        async with self._turns.setdefault(sealing.key_in(secret) or secret, Lock()):
            if not await self._is_still_welcome(secret):
                await self.call("oauth_revoke", digest=digest(secret))
                said = "The identity provider or oidc_allow has ended this sign-in. Sign in again."
                raise TokenError("invalid_grant", said)
        return await self._exchange(client, "refresh", secret)

    async def _is_still_welcome(self, secret: str) -> bool:
        """Asks the identity provider, if the person came through it. An outage is a SignInError."""
        found = await self.look_up("refresh", secret)
        sign_in = found.get("provider") if found else None
        if sign_in is None:
            return True
        if not (self._oidc and self._oidc.allows(sign_in["person"])):
            return False
        if not (sign_in["sealed"] and sign_in["is_due"]):
            return True
        key = sealing.key_in(secret)
        renewed = key and await self._oidc.renew(sealing.unseal(sign_in["sealed"], key))
        if not renewed:
            return False
        await self.call("oauth_confirm", digest=digest(secret), sealed=sealing.seal(renewed, key))
        return True

    async def _exchange(
        self, client: OAuthClientInformationFull, kind: str, secret: str
    ) -> OAuthToken:
        access = new_secret("access")
        refresh = None
        if "refresh_token" in client.grant_types:
            refresh = sealing.with_key(new_secret("refresh"), sealing.key_in(secret))
        issued = await self.ask(
            lambda spine: spine.call(
                "oauth_exchange",
                kind=kind,
                digest=digest(secret),
                access=digest(access),
                refresh=refresh and digest(refresh),
            )
        )
        if issued is None:
            said = "This was used before, so its tokens are revoked. Sign in again."
            raise TokenError("invalid_grant", said)
        return OAuthToken(access_token=access, refresh_token=refresh, scope=SCOPE, **issued)

    async def load_access_token(self, token: str) -> AccessToken | None:
        found = await self.ask(lambda spine: spine.call("oauth_bearer", digest=digest(token)))
        if found is None:
            return None
        # A token from `jarvis token create` has no client, and is for any server of its workspace.
        return AccessToken(
            token=token,
            client_id=found["client"] or "",
            scopes=[SCOPE],
            resource=found["resource"] or self._site.resource,
            subject=found["person"],
        )

    verify_token = load_access_token

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await self.call("oauth_revoke", digest=digest(token.token))
