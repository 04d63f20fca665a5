"""A real HTCondor pool with two slots, on loopback, inside a Debian 13 root."""

import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.services.debian_root import debian_root
from tests.services.unix_users import allow_as_root
from tests.services.waiting import wait_for

CLIENTS = ("submit", "q", "history", "rm", "vacate_job", "status", "version")

CONFIGURATION = """\
LOCAL_DIR = {folder}
RUN = {folder}/lock
LOCK = {folder}/lock
LOG = {folder}/log
SPOOL = {folder}/spool
EXECUTE = {folder}/execute
RELEASE_DIR = /usr
LIBEXEC = /usr/libexec/condor
CONDOR_HOST = 127.0.0.1
COLLECTOR_HOST = 127.0.0.1:0
COLLECTOR_ADDRESS_FILE = {folder}/log/collector_address
NETWORK_INTERFACE = 127.0.0.1
NETWORK_HOSTNAME = localhost
BIND_ALL_INTERFACES = False
USE_SHARED_PORT = False
CONDOR_DEVELOPERS_COLLECTOR = NONE
DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
ALLOW_READ = *
ALLOW_WRITE = *
ALLOW_DAEMON = *
ALLOW_NEGOTIATOR = *
ALLOW_ADMINISTRATOR = *
UID_DOMAIN = test
FILESYSTEM_DOMAIN = test
TRUST_UID_DOMAIN = True
BASE_CGROUP =
MOUNT_UNDER_SCRATCH =
PER_JOB_NAMESPACES = False
BENCHMARKS_JOBLIST =
RUNBENCHMARKS = False
ENABLE_KERNEL_TUNING = False
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 1
SCHEDD_MIN_INTERVAL = 1
UPDATE_INTERVAL = 2
SCHEDD_INTERVAL = 5
PERIODIC_EXPR_INTERVAL = 1
NUM_CPUS = 2
MEMORY = 4096
SLOT_TYPE_1 = cpus=1
NUM_SLOTS_TYPE_1 = 2
SLOT_TYPE_1_PARTITIONABLE = False
STARTD_ATTRS = GPU_DEVICE GPU_NAME
SLOT1_GPU_DEVICE = 0
SLOT2_GPU_DEVICE = 1
SLOT1_GPU_NAME = "Tesla S2050"
SLOT2_GPU_NAME = "Tesla K40"
"""

START = """\
mount --rbind /dev {root}/dev
mount --rbind /sys {root}/sys
mount -t proc proc {root}/proc
mount -t tmpfs tmpfs {root}/tmp
mkdir {root}{folder}
mount --bind {folder} {root}{folder}
mount --bind {folder}/passwd {root}/etc/passwd
mount --bind {folder}/group {root}/etc/group
mount --bind {folder}/condor_config {root}/etc/condor/condor_config
chroot {root} condor_master -foreground &
wait  # this shell stays first: a daemon that changes its user would not die with unshare
"""

# Only root can enter the pool's namespace. There a client runs as the pool's one user, since
# HTCondor runs no job for root, and submitting hands that user the folders that root has staged.
CLIENT = """\
#!/bin/sh
[ "$(id -u)" = 0 ] || exec sudo -n "$0" "$@"
here={folder}/home
case "$PWD" in "$here"/*) chown -R {uid}:{uid} "$here"; here=$PWD ;; esac
exec nsenter --target {pid} --mount chroot --userspec={uid}:{uid} {root} \\
  env --chdir="$here" HOME={folder}/home TMPDIR=/tmp /usr/bin/{name} "$@"
"""


@dataclass(frozen=True)
class Pool:
    folder: Path
    user: str

    @property
    def home(self):
        """Jobs see no other folder of this machine."""
        return self.folder / "home"

    @property
    def config(self):
        """What stands under `v2` in its cluster file."""
        return {"job": {"adapter": "htcondor", "bin": str(self.folder / "bin")}}

    def call(self, line):
        name, *arguments = shlex.split(line)
        argv = [self.folder / "bin" / name, *arguments]
        return subprocess.run(argv, capture_output=True, text=True, timeout=60).stdout

    def wait_until(self, condition):
        def logs():
            return "\n".join(log.read_text()[-600:] for log in self.folder.glob("log/*Log*"))

        return wait_for(condition, logs, seconds=120)

    def is_ready(self):
        slots = self.call("condor_status -af Name").split()
        return len(slots) == 2 and self.call("condor_status -schedd -af Name")


def _lay_out(folder, root, name_of_user, uid):
    folder.chmod(0o755)
    for name in ("bin", "home", "lock", "log", "spool", "execute"):
        (folder / name).mkdir(mode=0o755)
    accounts = (root / "etc/passwd").read_text()
    condor = next(line for line in accounts.splitlines() if line.startswith("condor:"))
    for name in ("lock", "log", "spool", "execute"):
        shutil.chown(folder / name, *map(int, condor.split(":")[2:4]))
    shutil.chown(folder / "home", uid, uid)
    entry = f"{name_of_user}:x:{uid}:"
    (folder / "passwd").write_text(f"{accounts}{entry}{uid}::{folder}/home:/bin/bash\n")
    (folder / "group").write_text((root / "etc/group").read_text() + f"{entry}\n")
    (folder / "condor_config").write_text(CONFIGURATION.format(folder=folder))


@pytest.fixture(scope="session")
def htcondor(unix_users):
    user = unix_users.first
    root = debian_root()
    with tempfile.TemporaryDirectory(prefix="slipway-htcondor-", dir="/tmp") as name:
        folder, quoted_root = Path(name), shlex.quote(str(root))
        _lay_out(folder, root, user.name, user.uid)
        # When the first process of a PID namespace is killed, every daemon and job goes with it.
        unshare = ["setpriv", "--pdeathsig=KILL", "unshare", "--mount", "--pid", "--kill-child"]
        start = START.format(root=quoted_root, folder=folder)
        master = subprocess.Popen([*unshare, "sh", "-ec", start], stdin=subprocess.DEVNULL)
        try:
            for client in CLIENTS:
                path = folder / "bin" / f"condor_{client}"
                words = {"pid": master.pid, "uid": user.uid, "root": quoted_root, "name": path.name}
                path.write_text(CLIENT.format(folder=folder, **words))
                path.chmod(0o755)
                allow_as_root(user, path)
            pool = Pool(folder, user.name)
            pool.wait_until(pool.is_ready)
            yield pool
        finally:
            master.kill()
            master.wait()
