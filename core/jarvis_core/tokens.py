"""Tokens are JWTs that PostgREST checks. Each names a principal row, so it can be revoked."""

import contextlib
import hashlib
import json
from datetime import datetime

from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import ECKey, OctKey

from jarvis_core import settings
from jarvis_core.errors import JarvisError, NotAllowedError
from jarvis_core.local_state import LocalState

_NEVER = 4102444800  # the year 2100
_SQL_ROLES = {"agent": "jarvis_agent", "writer": "jarvis_writer", "oauth": "jarvis_oauth"}


def sign(secret: str, principal: str, role: str, expires_at: datetime | None = None) -> str:
    # Supabase's gateway wants an expiry in every token.
    expiry = int(expires_at.timestamp()) if expires_at else _NEVER
    claims = {"sub": principal, "role": _SQL_ROLES.get(role, "jarvis_reader"), "exp": expiry}
    header, key = _key(secret)
    return jwt.encode(header, claims, key)


def verify(secret: str, token: str) -> tuple[str, str]:
    """The principal and the SQL role of a token that `sign` made, and that has not expired."""
    header, key = _key(secret)
    roles = ["jarvis_reader", *_SQL_ROLES.values()]
    expected = jwt.JWTClaimsRegistry(
        sub={"essential": True}, exp={"essential": True}, role={"essential": True, "values": roles}
    )
    try:
        claims = jwt.decode(token, key, [header["alg"]]).claims
        expected.validate(claims)
    except (JoseError, ValueError, TypeError):
        raise NotAllowedError("This is not a token of this spine, or it has expired.") from None
    return claims["sub"], claims["role"]


def _key(secret: str) -> tuple[dict[str, str], OctKey | ECKey]:
    """A shared secret, or a private ES256 key as a JWK."""
    if not secret.startswith("{"):
        if len(secret) < 32:
            raise JarvisError("The JWT secret is too short.", "PostgREST needs 32 characters.")
        return {"alg": "HS256"}, OctKey.import_key(secret)
    with contextlib.suppress(ValueError, KeyError, TypeError, JoseError):
        key = ECKey.import_key(json.loads(secret))
        if key.is_private and key.kid and key.curve_name == "P-256":
            return {"alg": "ES256", "kid": key.kid}, key
    raise JarvisError(
        "The JWT secret is not a usable JWK.", "Give a private P-256 key with a `kid`."
    )


def digest(secret: str) -> str:
    """What the database keeps of a token. All are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def signing_secret() -> str:
    if secret := settings.get("jwt_secret"):
        _key(secret)  # refuses a bad one before a principal is made for it
        return secret
    state = LocalState.load()
    if state is None or settings.is_remote():
        raise JarvisError(
            "Tokens for this spine are signed with its PostgREST's `jwt-secret`.",
            "Set JARVIS_JWT_SECRET to it.",
        )
    return state.jwt_secret
