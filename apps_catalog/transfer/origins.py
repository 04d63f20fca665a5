"""Where an app came from, as `App.source` holds it.

That is a path on this machine, a git URL, `upload:NAME`, or one of the words below.
"""

import os

from apps_catalog.transfer.sources.repository import is_url, repository_of

STUDIO = "studio"  # the default of a new app
STARTER = "starter"
UNKNOWN = ""  # the next import says where it comes from
UPLOAD = "upload:"


def is_same(one: str, other: str) -> bool:
    """Another branch or tag is the same repository, and a link is the folder that it points to."""
    if one.startswith("/") and other.startswith("/"):
        return os.path.realpath(one) == os.path.realpath(other)
    if is_url(one) and is_url(other):
        return repository_of(one) == repository_of(other)
    return one == other


def in_words(origin: str) -> str:
    """The origin as it reads after "comes from"."""
    if origin.startswith(UPLOAD):
        return f"the uploaded {origin.removeprefix(UPLOAD)}"
    known = {STUDIO: "the studio", STARTER: "Slipway's starter apps", UNKNOWN: "an earlier import"}
    return known.get(origin, origin)
