"""Tokens are JWTs that PostgREST checks. Each names a principal row, so it can be revoked."""

import hashlib
from datetime import datetime

from joserfc import jwt
from joserfc.jwk import OctKey

from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.local.state import LocalState

_SQL_ROLES = {"agent": "jarvis_agent", "writer": "jarvis_writer", "oauth": "jarvis_oauth"}


def sign(secret: str, principal: str, role: str, expires_at: datetime | None = None) -> str:
    claims: dict[str, str | int] = {"sub": principal, "role": _SQL_ROLES.get(role, "jarvis_reader")}
    if expires_at:
        claims["exp"] = int(expires_at.timestamp())
    return jwt.encode({"alg": "HS256"}, claims, OctKey.import_key(secret))


def digest(secret: str) -> str:
    """What the database keeps of a token. All are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def signing_secret() -> str:
    if secret := settings.get("jwt_secret"):
        return secret
    state = LocalState.load()
    if state is None or settings.is_remote():
        raise JarvisError(
            "Tokens for this spine are signed with its PostgREST's `jwt-secret`.",
            "Set JARVIS_JWT_SECRET to it.",
        )
    return state.jwt_secret
