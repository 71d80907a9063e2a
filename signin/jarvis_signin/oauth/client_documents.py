"""Client ID metadata documents: a client's id is an https address, where it describes itself."""

import re
import time
from urllib.parse import unquote

import httpx2
from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import DEFAULT_GRANT_TYPES
from pydantic import AnyUrl, BaseModel, ValidationError

from jarvis_core import limits
from jarvis_core.errors import TooLargeError
from jarvis_core.untrusted import label
from jarvis_signin.oauth import fetching
from jarvis_signin.oauth.clients import RegisteredClient, check_redirects
from jarvis_signin.oauth.provider import Provider
from jarvis_signin.site import Site

_LONGEST_ID = 1000
_USUAL_AGE, _GREATEST_AGE = 300, 3600  # seconds for which a copy is used without fetching it again
_ID = re.compile(r"https://(?P<host>[^/?#]*)(?P<path>[^?#]*)")


class DocumentError(Exception):
    """Says to the person at the browser what is wrong with the document or its address."""


class _Document(BaseModel):
    client_id: str
    client_name: str
    redirect_uris: list[AnyUrl]
    grant_types: list[str] = DEFAULT_GRANT_TYPES
    token_endpoint_auth_method: str = "none"
    token_endpoint_auth_methods_supported: list[str] = []
    client_secret: object = None


class ClientDocuments:
    """Copies a document into the spine when a sign-in begins.

    The other endpoints read that copy, so a client's tokens outlast an outage of its site.
    """

    def __init__(self, provider: Provider, site: Site) -> None:
        self._provider, self._site = provider, site
        self._fresh_until: dict[str, float] = {}

    async def register(self, client_id: str) -> None:
        url = address_of(client_id)
        known, now = await self._provider.get_client(client_id), time.monotonic()
        self._fresh_until = {id: end for id, end in self._fresh_until.items() if end > now}
        if known and client_id in self._fresh_until:
            return
        try:
            # Only a server that is itself on loopback may fetch from there.
            body, headers = await fetching.get(
                url, limits.CLIENT_DOCUMENT, or_loopback=self._site.is_on_loopback
            )
        except (fetching.FetchError, TooLargeError) as error:
            raise DocumentError(error.message) from None
        client = read(body, client_id)
        if known is None or known.model_dump() != client.model_dump():
            await self._provider.register_client(client)
        self._fresh_until[client_id] = now + fresh_for(headers.get("cache-control", ""))


def publisher(client_id: str) -> str | None:
    """The host of a client's document, or None for a client that registered itself."""
    found = _ID.match(client_id)
    return found["host"] if found else None


def address_of(client_id: str) -> httpx2.URL:
    found = _ID.match(client_id)
    if (
        found
        and re.fullmatch(rf"[!-~]{{1,{_LONGEST_ID}}}", client_id)
        and re.fullmatch(r"([\w.-]+|\[[\da-fA-F:.]+\])(:[0-9]{1,5})?", found["host"])
        and found["path"].strip("/")
        and {".", ".."}.isdisjoint(unquote(found["path"]).split("/"))
        and "#" not in client_id
    ):
        try:
            AnyUrl(client_id)  # the stricter of the two about ports
            url = httpx2.URL(client_id)
            if url.host:
                return url
        except (httpx2.InvalidURL, ValueError):
            pass
    raise DocumentError(
        "The address must be https with a path, and have no user name, fragment or dot segment."
    )


def read(body: bytes, client_id: str) -> RegisteredClient:
    try:
        document = _Document.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
        redirects = check_redirects(document.redirect_uris)
    except ValidationError as error:
        fault = error.errors()[0]
        place = fault["loc"][0] if fault["loc"] else "The document"
        raise DocumentError(f"{place}: {fault['msg']}.") from None
    except RegistrationError as error:
        raise DocumentError(label(error.error_description or "", 300)) from None
    if document.client_id != client_id:
        raise DocumentError("The document's client_id is not its own address.")
    if document.client_secret is not None:
        raise DocumentError("The document is public, so it may not have a client_secret.")
    # ChatGPT prefers private_key_jwt, and lists `none` among the methods that it also has.
    methods = [document.token_endpoint_auth_method, *document.token_endpoint_auth_methods_supported]
    if "none" not in methods:
        raise DocumentError('The document does not offer the authentication method "none".')
    if "authorization_code" not in document.grant_types:
        raise DocumentError('The document\'s grant_types lack "authorization_code".')
    return RegisteredClient(
        client_id=client_id,
        client_name=label(document.client_name, 80),
        redirect_uris=redirects,
        grant_types=[each for each in DEFAULT_GRANT_TYPES if each in document.grant_types],
        token_endpoint_auth_method="none",
    )


def fresh_for(cache_control: str) -> int:
    if re.search(r"no-store|no-cache", cache_control, re.IGNORECASE):
        return 0
    age = re.search(r"\bmax-age=([0-9]{1,10})", cache_control, re.IGNORECASE)
    return min(int(age[1]), _GREATEST_AGE) if age else _USUAL_AGE
