"""Signing in with the team's OpenID Connect provider. Authlib checks the ID token."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth, OAuthError

from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_signin.site import is_safe_for_secrets, listed

_SCOPE = "openid email"
_GOOGLE = "https://accounts.google.com"

_log = logging.getLogger(__name__)


class SignInError(Exception):
    """Says to the person at the browser why they are not signed in."""


class Identity(NamedTuple):
    person: str
    refresh_token: str | None  # the provider's own, with which it can be asked again


class IdentityProvider:
    def __init__(self, issuer: str, client_id: str, secret: str, allowed: list[str]) -> None:
        self.host = urlsplit(issuer).hostname or ""
        self._issuer, self._allowed = issuer.removesuffix("/"), allowed
        self._client = OAuth().register(
            "team",
            client_id=client_id,
            client_secret=secret or None,
            server_metadata_url=f"{self._issuer}/.well-known/openid-configuration",
            client_kwargs={"scope": _SCOPE, "code_challenge_method": "S256", "timeout": 8},
        )

    @classmethod
    def configured(cls) -> "IdentityProvider | None":
        issuer = settings.get("oidc_issuer")
        if not issuer:
            return None
        if not is_safe_for_secrets(issuer):
            raise JarvisError(f'oidc_issuer cannot be "{issuer}".', "Give its https address.")
        if not settings.get("oidc_client_id"):
            raise JarvisError(
                "oidc_issuer is set, but oidc_client_id is not.",
                "Register this server with the provider, and set the id that it gives.",
            )
        allowed = listed("oidc_allow")
        # The list has no default: with a provider that anyone can join, "all" would let anyone in.
        if not allowed or not all("@" in entry or entry == "*" for entry in allowed):
            raise JarvisError(
                "oidc_allow does not say who may sign in.",
                "Set it to addresses, to @example.com, or to * for everyone at the provider.",
            )
        secret = settings.get("oidc_client_secret")
        return cls(issuer, settings.get("oidc_client_id"), secret, allowed)

    async def begin(self, callback: str, lasting: bool = False) -> dict[str, str]:
        """The provider's `url`, with the `state`, `nonce` and `code_verifier` to keep.

        `lasting` asks for a refresh token too.
        """
        with self._failures():
            metadata = await self._client.load_server_metadata()
            if metadata["issuer"].removesuffix("/") != self._issuer:
                raise ValueError(f"it calls itself {metadata['issuer']}, which is not oidc_issuer")
            asking = {}
            if lasting and "offline_access" in metadata.get("scopes_supported", ()):
                asking = {"scope": f"{_SCOPE} offline_access", "prompt": "consent"}
            elif lasting and self._issuer == _GOOGLE:
                asking = {"access_type": "offline", "prompt": "consent"}
            return await self._client.create_authorization_url(callback, **asking)

    async def finish(self, callback: str, code: str, nonce: str, code_verifier: str) -> str:
        """The person who signed in. Jarvis itself calls `identify`; 0.1.0 offered this."""
        return (await self.identify(callback, code, nonce, code_verifier)).person

    async def identify(self, callback: str, code: str, nonce: str, code_verifier: str) -> Identity:
        with self._failures():
            token = await self._client.fetch_access_token(
                callback, code=code, code_verifier=code_verifier
            )
            claims = await self._client.parse_id_token(token, nonce)
            if claims is None:
                raise ValueError("it sent no ID token")
            # Some providers keep the address out of the ID token.
            if "email" not in claims and "userinfo_endpoint" in self._client.server_metadata:
                claims = await self._client.userinfo(token=token | {"userinfo": claims})
        return Identity(self._person(claims), token.get("refresh_token"))

    async def renew(self, refresh_token: str) -> str | None:
        """The refresh token to use next, or None if the provider no longer accepts the person."""
        with self._failures():
            try:
                token = await self._client.fetch_access_token(
                    grant_type="refresh_token", refresh_token=refresh_token, scope=None
                )
            except OAuthError as error:
                if error.error in ("invalid_grant", "access_denied"):
                    return None
                raise
            if "access_token" not in token:
                raise ValueError("it sent no access token")
        return str(token.get("refresh_token") or refresh_token)

    def allows(self, person: str) -> bool:
        return not {"*", person, "@" + person.rpartition("@")[2]}.isdisjoint(self._allowed)

    def _person(self, claims: Mapping[str, Any]) -> str:
        # An address that the provider has not checked could be anyone's.
        is_verified = claims.get("email_verified") in (True, "true")
        email = str(claims.get("email") or "").lower() if is_verified else ""
        if "*" in self._allowed:
            return email or f"{self._issuer}#{claims['sub']}"
        if "@" not in email:
            raise SignInError(f"{self.host} gave no verified email address for you.")
        if not self.allows(email):
            raise SignInError(f"{email} may not sign in here. Ask whoever runs this server.")
        return email

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (AuthlibBaseError, httpx2.HTTPError, ValueError, KeyError, RuntimeError) as error:
            _log.error("Sign-in with %s failed: %r", self._issuer, error)
            raise SignInError(
                f"Signing in with {self.host} failed. Try again; the server's log has the cause."
            ) from None
