"""Which groups may read an app's folder. In Open OnDemand, that is who may launch it."""

import os
import struct
from pathlib import Path

from slipway.user import group_name

# Linux stores an ACL as a version number, then a tag, permissions and an id for each entry.
_ACL = "system.posix_acl_access"
_ACL_HEADER_BYTES = 4
_OWNING_GROUP, _NAMED_GROUP = 0x04, 0x08


def groups_of(folder: Path, root: Path) -> tuple[str, ...] | None:
    """Those that guard the folder, or one of the source's folders above it. None for everyone."""
    for each in (folder, *folder.parents):
        if not each.is_relative_to(root):
            break
        needed = 0o5 if each == folder else 0o1
        if each.stat().st_mode & needed == needed:
            continue
        gids = [gid for gid, allowed in _permissions(each) if allowed & needed == needed]
        if gids or each == folder:
            return tuple(sorted(set(map(group_name, gids))))
    return None


def _permissions(folder: Path) -> list[tuple[int, int]]:
    """Of each group. With an ACL, the mode's group bits are only the most that any may have."""
    status = folder.stat()
    most = status.st_mode >> 3 & 0o7
    try:
        entries = struct.iter_unpack("<HHI", os.getxattr(folder, _ACL)[_ACL_HEADER_BYTES:])
    except OSError:
        return [(status.st_gid, most)]
    return [
        (gid if tag == _NAMED_GROUP else status.st_gid, allowed & most)
        for tag, allowed, gid in entries
        if tag in (_OWNING_GROUP, _NAMED_GROUP)
    ]
