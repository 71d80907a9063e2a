"""Encrypts the identity provider's refresh token, so that the spine holds no usable secret.

The key is the tail of the client's code and refresh tokens, of which the spine has only digests.
"""

import hashlib
import hmac

from joserfc import jwe
from joserfc.jwk import OctKey


def key_for(request: str) -> str:
    """Comes from the request's secret, so both answers of a double click use the same key."""
    return hmac.new(request.encode(), b"sealing", hashlib.sha256).hexdigest()


def with_key(secret: str, key: str) -> str:
    return f"{secret}.{key}" if key else secret


def key_in(secret: str) -> str:
    return secret.partition(".")[2]


def seal(token: str, key: str) -> str:
    header = {"alg": "dir", "enc": "A256GCM"}
    return jwe.encrypt_compact(header, token, OctKey.import_key(bytes.fromhex(key)))


def unseal(sealed: str, key: str) -> str:
    opened = jwe.decrypt_compact(sealed, OctKey.import_key(bytes.fromhex(key)))
    return (opened.plaintext or b"").decode()
