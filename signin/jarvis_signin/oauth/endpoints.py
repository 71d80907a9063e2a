"""The SDK's OAuth endpoints, with what it leaves out: `iss`, audience and hashed client secrets."""

import hmac
import json
from typing import cast

from authlib.oauth2.rfc6749.util import extract_basic_authorization
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenErrorResponse, TokenHandler
from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from jarvis_core import settings
from jarvis_core.tokens import digest
from jarvis_core.untrusted import label
from jarvis_signin.oauth import pages
from jarvis_signin.oauth.client_documents import ClientDocuments, DocumentError, publisher
from jarvis_signin.oauth.clients import RegisteredClient
from jarvis_signin.oauth.provider import SCOPE, Provider
from jarvis_signin.oidc import SignInError
from jarvis_signin.site import Site

_UNKNOWN_CLIENT = (
    "This server does not know the app that sent you here. Its registration may have expired. "
    "Remove the server from the app, add it again, and connect."
)


class DigestAuthenticator(ClientAuthenticator):
    """Checks a client's secret by its digest. The SDK's class needs the secret in the clear."""

    async def authenticate_request(self, request: Request) -> RegisteredClient:
        form = await request.form()
        client_id, secret = extract_basic_authorization(request.headers)
        client = await self.provider.get_client(client_id or str(form.get("client_id", "")))
        if not isinstance(client, RegisteredClient):
            raise AuthenticationError("This client is unknown. Register again.")
        given = digest(secret or str(form.get("client_secret", "")))
        if client.secret_digest and not hmac.compare_digest(client.secret_digest, given):
            raise AuthenticationError("The client secret is wrong or missing.")
        return client


class Endpoints:
    def __init__(self, provider: Provider, auth: AuthSettings, site: Site) -> None:
        self._provider, self._issuer, self._site = provider, auth.issuer_url, site
        self._authenticator = DigestAuthenticator(provider)
        self._documents = ClientDocuments(provider, site)
        self._takes_documents = settings.get("mcp_client_documents") == "yes"

    def routes(self) -> list[Route]:
        registration = ClientRegistrationOptions(enabled=True, default_scopes=[SCOPE])
        metadata = build_metadata(self._issuer, None, registration, RevocationOptions(enabled=True))
        metadata.scopes_supported = [SCOPE]
        metadata.authorization_response_iss_parameter_supported = True
        metadata.client_id_metadata_document_supported = self._takes_documents
        register = RegistrationHandler(self._provider, registration)
        revoke = RevocationHandler(self._provider, self._authenticator)
        return [
            Route("/.well-known/oauth-authorization-server", MetadataHandler(metadata).handle),
            Route("/register", register.handle, methods=["POST"]),
            Route("/authorize", self._authorize, methods=["GET", "POST"]),
            Route("/token", self._token, methods=["POST"]),
            Route("/revoke", revoke.handle, methods=["POST"]),
        ]

    async def _authorize(self, request: Request) -> Response:
        """A person is at the browser, so an error that cannot go to the client gets a page."""
        asked = await request.form() if request.method == "POST" else request.query_params
        if problem := await self._problem_with(str(asked.get("client_id", ""))):
            return pages.notice(problem, 400)
        response = await AuthorizationHandler(self._provider).handle(request)
        location = response.headers.get("location")
        if location is None:
            cause = label(json.loads(bytes(response.body))["error_description"], 300)
            return pages.notice(f"The app sent a request that cannot be used: {cause}.", 400)
        if not location.startswith(f"{self._site.origin}{pages.SIGN_IN}?request="):
            # A redirect that carries an error needs `iss` too, or the client rejects it.
            response.headers["location"] = construct_redirect_uri(location, iss=self._site.origin)
        return response

    async def _problem_with(self, client_id: str) -> str | None:
        if not publisher(client_id):
            return None if await self._provider.get_client(client_id) else _UNKNOWN_CLIENT
        if not self._takes_documents:
            return _UNKNOWN_CLIENT
        try:
            await self._documents.register(client_id)
        except DocumentError as error:
            return f"The app describes itself at {label(client_id)}, which cannot be used. {error}"
        return None

    async def _token(self, request: Request) -> Response:
        handler = TokenHandler(self._provider, self._authenticator)
        resources = (await request.form()).getlist("resource")
        if not all(self._site.is_resource(str(resource)) for resource in resources if resource):
            said = f"The resource here is {self._site.resource}."
            refusal = TokenErrorResponse(error="invalid_target", error_description=said)
            return cast(Response, handler.response(refusal))
        try:
            return cast(Response, await handler.handle(request))
        except SignInError as error:
            # Not invalid_grant: that would make the client throw away a token that may be good.
            outage = {"error": "temporarily_unavailable", "error_description": str(error)}
            return JSONResponse(outage, 503, {"Retry-After": "10"})
