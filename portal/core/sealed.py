"""Encryption with the portal's secret key, which all its processes have and no backup holds."""

import os
from typing import TypeVar

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.utils.crypto import salted_hmac

_Value = TypeVar("_Value")
_NONCE_BYTES = 12


def seal(purpose: str, value: object) -> bytes:
    """Each purpose has a key of its own, so one sealed value cannot pass for another."""
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + _cipher(purpose).encrypt(nonce, msgspec.json.encode(value), None)


def opened(purpose: str, sealed: bytes | None, kind: type[_Value]) -> _Value | None:
    """None if it is missing or damaged, has another version's shape, or needs another key."""
    if not sealed or len(sealed) < _NONCE_BYTES:
        return None
    try:
        plain = _cipher(purpose).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        return msgspec.json.decode(plain, type=kind)
    except (InvalidTag, msgspec.ValidationError):
        return None


def _cipher(purpose: str) -> AESGCM:
    return AESGCM(salted_hmac("portal.core.sealed", purpose, algorithm="sha256").digest())
