"""Between /authorize and the code: a person says who they are, and allows or denies the client."""

import hmac

from mcp.server.auth.provider import construct_redirect_uri
from pydantic import AnyUrl
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from jarvis_core import settings
from jarvis_core.rows.access import Authorization
from jarvis_core.tokens import digest
from jarvis_signin.oauth import pages, sealing
from jarvis_signin.oauth.client_documents import publisher
from jarvis_signin.oauth.provider import Provider, new_secret
from jarvis_signin.oidc import Identity, IdentityProvider, SignInError
from jarvis_signin.site import Site

CALLBACK = f"{pages.SIGN_IN}/callback"

_START_AGAIN = "Go back to your app and connect again."
_OVER = f"This sign-in has expired or was answered already. {_START_AGAIN}"
_BAD_TOKEN = "That is not a token in force in this workspace. Check it, or ask for a new one."


class SignIn:
    def __init__(self, provider: Provider, site: Site, oidc: IdentityProvider | None) -> None:
        self._provider, self._site, self._oidc = provider, site, oidc
        # The prefix keeps a sibling domain from planting the cookie.
        self._cookie = f"{'__Host-' * site.is_secure}jarvis-sign-in"
        self._rechecks = settings.get("oidc_recheck") == "yes"

    def routes(self) -> list[Route]:
        return [
            Route(pages.SIGN_IN, self._ask, methods=["GET"]),
            Route(pages.SIGN_IN, self._answer, methods=["POST"]),
            Route(CALLBACK, self._back_from_provider, methods=["GET"]),
        ]

    async def _ask(self, request: Request) -> Response:
        secret = request.query_params.get("request", "")
        pending = await self._pending(secret)
        if pending is None or pending["spent"]:
            return pages.notice(_OVER, 400)
        return self._consent_page(secret, pending)

    async def _answer(self, request: Request) -> Response:
        form = await request.form()
        secret, decision = str(form.get("request", "")), form.get("decision", "allow")
        # An identity provider may sign a person in without a click, so a form that chooses one must
        # carry our Origin. A form with a token needs none, since the token is the proof.
        origin = request.headers.get("origin", None if decision == "oidc" else self._site.origin)
        if origin != self._site.origin:
            return pages.notice(f"That form was not this server's. {_START_AGAIN}", 403)
        pending = await self._pending(secret)
        if pending is None:
            return pages.notice(_OVER, 400)
        if decision == "allow":
            return await self._allow(secret, pending, token=str(form.get("token", "")).strip())
        if decision == "oidc" and self._oidc:
            return await self._off_to_provider(self._oidc, secret, pending, self._rechecks)
        await self._provider.call("oauth_revoke", digest=digest(secret))
        return self._back_to_client(pending, error="access_denied")

    async def to_provider(self, secret: str) -> Response:
        """For a request of the server's own pages, which needs no consent."""
        pending = await self._pending(secret)
        if not (self._oidc and pending):
            return pages.notice(_OVER, 400)
        return await self._off_to_provider(self._oidc, secret, pending, self._rechecks)

    async def _off_to_provider(
        self, oidc: IdentityProvider, secret: str, pending: Authorization, lasting: bool
    ) -> Response:
        try:
            begun = await oidc.begin(self._site.origin + CALLBACK, lasting)
        except SignInError as error:
            return self._consent_page(secret, pending, str(error))
        response = RedirectResponse(begun["url"], 303)
        # Only the browser that consented gets this cookie, so a link that is sent to someone else
        # cannot finish the sign-in.
        term = "lasting" if lasting else "day"
        kept = ".".join([secret, begun["state"], begun["nonce"], begun["code_verifier"], term])
        response.set_cookie(self._cookie, kept, 600, secure=self._site.is_secure, httponly=True)
        return response

    async def _back_from_provider(self, request: Request) -> Response:
        kept, answer = request.cookies.get(self._cookie, "").split("."), request.query_params
        if not (
            self._oidc
            and len(kept) == 5
            and all(kept)
            and hmac.compare_digest(digest(kept[1]), digest(answer.get("state", "")))
        ):
            return pages.notice(f"This sign-in did not start in this browser. {_START_AGAIN}", 400)
        secret, _, nonce, verifier, term = kept
        pending = await self._pending(secret)
        if pending is None:
            return pages.notice(_OVER, 400)
        if term == "lasting" and answer.get("error") == "invalid_scope":
            # The provider has offline_access, but not for this server's registration.
            return await self._off_to_provider(self._oidc, secret, pending, lasting=False)
        try:
            if "code" not in answer:
                raise SignInError(f"{self._oidc.host} did not sign you in.")
            callback = self._site.origin + CALLBACK
            identity = await self._oidc.identify(callback, answer["code"], nonce, verifier)
            response = await self._allow(secret, pending, identity=identity)
        except SignInError as error:
            response = self._consent_page(secret, pending, str(error))
        response.delete_cookie(self._cookie, secure=self._site.is_secure, httponly=True)
        return response

    async def _pending(self, secret: str) -> Authorization | None:
        """The spine keeps an answered request for a moment, for the rest of a double click."""
        return await self._provider.look_up("request", secret)

    async def _allow(
        self, secret: str, pending: Authorization, token: str = "", identity: Identity | None = None
    ) -> Response:
        code = new_secret("code")
        who = {"person": identity.person} if identity else {"token": digest(token)}
        if identity and identity.refresh_token and self._rechecks:
            key = sealing.key_for(secret)
            code = sealing.with_key(code, key)
            who["sealed"] = sealing.seal(identity.refresh_token, key)
        outcome = await self._provider.ask(
            lambda spine: spine.call(
                "oauth_consent", request=digest(secret), code=digest(code), **who
            )
        )
        if outcome["refused"] == "token":
            return self._consent_page(secret, pending, _BAD_TOKEN)
        if outcome["refused"]:
            return pages.notice(_OVER, 400)
        return self._back_to_client(pending, code=code)

    def _consent_page(self, secret: str, pending: Authorization, problem: str = "") -> Response:
        if problem and pending["client"] == self._site.pages_client:
            return pages.notice(problem, 403)
        return pages.consent(
            secret,
            pending["client_name"],
            AnyUrl(pending["request"]["redirect_uri"]),
            self._site.workspace,
            self._oidc.host if self._oidc else None,
            problem,
            publisher(pending["client"]),
        )

    def _back_to_client(self, pending: Authorization, **answer: str) -> Response:
        asked = pending["request"]
        address = construct_redirect_uri(
            asked["redirect_uri"], **answer, state=asked["state"], iss=self._site.origin
        )
        # 303, or the browser would post the token on to the client.
        return RedirectResponse(address, 303, {"Cache-Control": "no-store"})
