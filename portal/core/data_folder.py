"""The folder that holds the portal's own state: database, secret key, queue and cache."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

DATABASE = "slipway.sqlite3"
_NETWORK_FILE_SYSTEMS = re.compile(
    r"9p|afs|beegfs|cifs|gpfs|lustre|nfs4?|panfs|smb3|wekafs|(fuse\.)?(ceph|glusterfs|sshfs).*"
)


def location() -> Path:
    """Where it is. Asking creates nothing."""
    return Path(os.environ.get("SLIPWAY_DATA") or "~/.local/share/slipway").expanduser().resolve()


def secret_key(folder: Path) -> str:
    """Empty until `create` has run, so Django refuses to sign anything before then."""
    path = folder / "secret_key"
    return path.read_text().strip() if path.exists() else ""


def create(folder: Path) -> None:
    """Makes what is missing. Safe when several processes start at once."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (folder / "secret_key").exists():
        return
    if not any(folder.iterdir()):
        folder.chmod(0o700)
    elif folder.stat().st_mode & 0o077:  # it has other uses, so only our own files are closed
        (folder / DATABASE).touch(0o600)
    with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
        draft.write(secrets.token_urlsafe(50))
        draft.flush()
        with suppress(FileExistsError):  # another process was first, and its key stands
            os.link(draft.name, folder / "secret_key")


def is_on_network(folder: Path, mounts: Path = Path("/proc/self/mounts")) -> bool:
    entries = (line.split() for line in mounts.read_text().splitlines())
    kinds = {Path(point.replace("\\040", " ")): kind for _, point, kind, *_ in entries}
    nearest = next((kinds[each] for each in (folder, *folder.parents) if each in kinds), "")
    return bool(_NETWORK_FILE_SYSTEMS.fullmatch(nearest))
