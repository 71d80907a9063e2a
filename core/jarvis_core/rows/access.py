"""Callers, tokens and OAuth grants."""

from typing import Literal, NotRequired, TypedDict


class Status(TypedDict):
    migration: int
    workspace: str
    principal: str
    person: NotRequired[str]  # a 0.1.0 spine does not say
    role: str
    project: str | None
    commit: str | None
    # Only if the spine knows the project.
    remote: NotRequired[str | None]
    branch: NotRequired[str | None]


class McpStatus(Status):
    viewer: str | None


class Principal(TypedDict):
    id: str
    name: str
    person: str
    role: str
    created_at: str
    expires_at: str | None
    revoked_at: str | None


class NewPrincipal(Principal):
    workspace: str


class Grant(TypedDict):
    person: str
    client: str
    redirect_uri: str
    token: str | None
    created_at: str
    expires_at: str


class EndedGrants(TypedDict):
    person: str
    ended: int


class OAuthStatus(TypedDict):
    workspace: str


class AuthorizationRequest(TypedDict):
    state: str | None
    scopes: list[str]
    code_challenge: str
    redirect_uri: str
    redirect_uri_provided_explicitly: bool


class ProviderSignIn(TypedDict):
    person: str
    sealed: str | None  # the provider's refresh token, encrypted
    is_due: bool | None  # whether it is time to ask the provider again


class Authorization(TypedDict):
    """The grant behind a request, a code or a token."""

    grant: int
    client: str
    client_name: str
    resource: str
    request: AuthorizationRequest
    spent: bool
    expires_at: float
    provider: NotRequired[ProviderSignIn | None]  # a 0.1.0 spine does not say


class Consent(TypedDict):
    refused: Literal["token", "request"] | None


class Issued(TypedDict):
    expires_in: int


class Bearer(TypedDict):
    person: str
    client: str | None
    resource: str | None


class Assigned(TypedDict):
    person: str
    assigned: dict[str, int]  # how many handoffs, folders and definitions
