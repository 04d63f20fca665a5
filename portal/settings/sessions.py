"""Who runs the commands, and how often sessions are looked after."""

from django.core.exceptions import ImproperlyConfigured

from portal.settings.environment import SLIPWAY_DATA, SLIPWAY_SITE, env

SLIPWAY_RUNNER: str = env.str("SLIPWAY_RUNNER", "sudo" if SLIPWAY_SITE else "this-user")
SLIPWAY_RUNNER_PYTHON: str = env.str("SLIPWAY_RUNNER_PYTHON", "python3")
SLIPWAY_SSH_HOST: str = env.str("SLIPWAY_SSH_HOST", "")
SLIPWAY_SSH_CONFIG: str = env.str("SLIPWAY_SSH_CONFIG", "")
SLIPWAY_SSH_SOCKETS: str = env.str("SLIPWAY_SSH_SOCKETS", str(SLIPWAY_DATA / "ssh"))
SLIPWAY_POLL_USER: str = env.str("SLIPWAY_POLL_USER", "")

SLIPWAY_POLL_SECONDS: float = env.float("SLIPWAY_POLL_SECONDS", 10)
# While a cluster has a session that was launched in the last minute.
SLIPWAY_QUICK_POLL_SECONDS: float = env.float("SLIPWAY_QUICK_POLL_SECONDS", 2)
SLIPWAY_SUBMIT_SECONDS: float = env.float("SLIPWAY_SUBMIT_SECONDS", 60)
# How long a job is looked for after a submission whose outcome is unknown.
SLIPWAY_SEARCH_SECONDS: float = env.float("SLIPWAY_SEARCH_SECONDS", 120)

# 0 is for ever. It is the default because a session's folder may hold its user's results.
SLIPWAY_KEEP_SESSIONS_DAYS: float = env.float("SLIPWAY_KEEP_SESSIONS_DAYS", 0)
SLIPWAY_CLEAN_UP_HOURS: float = env.float("SLIPWAY_CLEAN_UP_HOURS", 24)
# The site's file manager. A folder's path is added at its end, or in place of {path}.
SLIPWAY_FILES_URL: str = env.str("SLIPWAY_FILES_URL", "")

if SLIPWAY_FILES_URL and not SLIPWAY_FILES_URL.startswith(("https://", "http://", "/")):
    raise ImproperlyConfigured(
        "SLIPWAY_FILES_URL is an address, such as https://HOST/pun/sys/dashboard/files/fs."
    )
if SLIPWAY_RUNNER not in ("this-user", "sudo", "ssh"):
    raise ImproperlyConfigured(f"SLIPWAY_RUNNER is this-user, sudo or ssh, not {SLIPWAY_RUNNER}.")
if SLIPWAY_RUNNER == "this-user" and SLIPWAY_SITE:
    raise ImproperlyConfigured("At a site jobs run as their users: SLIPWAY_RUNNER is sudo or ssh.")
if SLIPWAY_RUNNER == "ssh" and not SLIPWAY_SSH_HOST:
    raise ImproperlyConfigured("SLIPWAY_RUNNER=ssh needs SLIPWAY_SSH_HOST, a login node's name.")
# A socket's path holds 107 bytes, and ssh needs 58 of them for the name.
if SLIPWAY_RUNNER == "ssh" and len(SLIPWAY_SSH_SOCKETS.encode()) > 49:
    raise ImproperlyConfigured(
        f"{SLIPWAY_SSH_SOCKETS} is too long a path for ssh's sockets. "
        "Set SLIPWAY_SSH_SOCKETS to a private local folder, such as /run/slipway."
    )
