"""Short digests, by which a page and the server tell whether they hold the same thing."""

from hashlib import blake2b


def fingerprint(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()
