"""Short digests, by which a page and the server tell whether they hold the same thing."""

from hashlib import blake2b


def fingerprint(*parts: object) -> str:
    return of_bytes(repr(parts).encode())


def of_bytes(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()
