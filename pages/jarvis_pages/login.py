"""Signing in to the pages with a link, a token or the team's identity provider, and signing out."""

from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from jarvis_core import limits
from jarvis_pages import addresses, templating
from jarvis_pages.headers import POLICY
from jarvis_pages.visits import WELCOME, Visits
from jarvis_signin.guards import SIGN_INS, Limiter
from jarvis_signin.oauth.sign_in import SignIn
from jarvis_signin.site import Site

_BAD_TOKEN = "That is not a token in force in this workspace. Check it, or ask for a new one."
_SPENT = "That link was used already, or has expired. `jarvis serve` prints a new one as it starts."
_FOREIGN = "That form was not this server's. Use the one below."
_TOO_MANY = "There were too many sign-ins from your address. Wait a minute, and try again."


class Login:
    def __init__(self, site: Site, visits: Visits) -> None:
        self._site, self._visits, self._limiter = site, visits, Limiter()
        self._oidc = visits.oidc
        self._sign_in = SignIn(visits.provider, site, self._oidc)

    def routes(self) -> list[Route]:
        small = [Middleware(RequestBodyLimitMiddleware, limits.MCP_BODY.size)]
        return [
            Route("/login", self._ask),
            Route("/login", self._with_token, methods=["POST"], middleware=small),
            Route("/login/provider", self._with_provider),
            Route(WELCOME, self._welcome),
            Route("/logout", self._sign_out, methods=["POST"]),
        ]

    async def _ask(self, request: Request) -> Response:
        return self._form(request)

    async def _with_token(self, request: Request) -> Response:
        if not self._is_own_form(request):
            return self._form(request, _FOREIGN, 403)
        if self._is_flooding(request):
            return self._form(request, _TOO_MANY, 429)
        token = str((await request.form()).get("token", "")).strip()
        code = await run_in_threadpool(self._visits.code_for, token, _onward(request))
        return (code and await self._begin_visit(code)) or self._form(request, _BAD_TOKEN, 403)

    async def _with_provider(self, request: Request) -> Response:
        """The provider leads back to the server's one callback, and that leads to WELCOME."""
        if self._oidc is None:
            return self._form(request, "This server has no identity provider.", 404)
        if self._is_flooding(request):
            return self._form(request, _TOO_MANY, 429)
        secret = await run_in_threadpool(self._visits.request, _onward(request))
        return await self._sign_in.to_provider(secret)

    async def _welcome(self, request: Request) -> Response:
        if request.method == "HEAD":  # a link checker must not use the link up
            return Response()
        if begun := await self._begin_visit(request.query_params.get("code", "")):
            return begun
        if visit := await self._visits.of(request):
            response = RedirectResponse("/", 303)
            if visit.renewed:
                self._visits.keep(response, visit.renewed)
            return response
        is_denied = "error" in request.query_params
        return self._form(request, "You were not signed in." if is_denied else _SPENT, 403)

    async def _begin_visit(self, code: str) -> Response | None:
        redeemed = await self._visits.redeem(code)
        if redeemed is None:
            return None
        issued, onward = redeemed
        response = RedirectResponse(addresses.local(onward), 303)
        self._visits.keep(response, issued)
        return response

    async def _sign_out(self, request: Request) -> Response:
        if not self._is_own_form(request):
            return self._form(request, _FOREIGN, 403)
        response = RedirectResponse("/login", 303)
        await self._visits.end(request, response)
        return response

    def _is_own_form(self, request: Request) -> bool:
        """A server at 127.0.0.1 may be opened as localhost, so the Host counts too."""
        own = (self._site.origin, f"http://{request.headers.get('host')}")
        return request.headers.get("origin", self._site.origin) in own

    def _is_flooding(self, request: Request) -> bool:
        address = request.client.host if request.client else ""
        return self._limiter.refusal(request, SIGN_INS, address) is not None

    def _form(self, request: Request, problem: str = "", status: int = 200) -> Response:
        response = templating.page(
            "login.html",
            status,
            problem=problem,
            is_at_login=request.url.path == "/login",
            onward=_onward(request),
            provider=self._oidc and self._oidc.host,
        )
        if self._oidc:  # for static/login.js; this page shows nobody's text
            response.headers["Content-Security-Policy"] = f"{POLICY}; script-src 'self'"
        return response


def _onward(request: Request) -> str:
    return addresses.local(request.query_params.get("next", "/"))
