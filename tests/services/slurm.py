"""A real Slurm on loopback, with a folder, ports and munge key of its own.

It is 24.11 with slurmdbd and MariaDB, and enforces associations, limits and QoS. Root can submit at
once, under the account `root`. Any other user needs `add_user` first.
"""

import itertools
import os
import shutil
import signal
import socket
import stat
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import yaml

from slipway.model.cluster import Cluster
from tests.services.debian_root import debian_root
from tests.services.ports import free_port, is_listening
from tests.services.waiting import wait_for

NODES = {"n1": "CPUs=28 RealMemory=64000 Features=c12,c28 Gres=gpu:a100:2"}
PARTITIONS = {
    "batch": "Nodes=ALL Default=YES MaxTime=48:00:00",
    "debug": "Nodes=ALL MaxTime=01:00:00",
}
SETTINGS = {
    "ClusterName": "test",
    "SlurmUser": "root",
    "ProctrackType": "proctrack/linuxproc",
    "TaskPlugin": "task/none",
    "MpiDefault": "none",
    "MailProg": "/bin/true",
    "SelectType": "select/cons_tres",
    "SelectTypeParameters": "CR_Core_Memory",
    "DefMemPerCPU": "500",
    "SlurmdParameters": "config_overrides",
    "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
    "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0",
    "ReturnToService": "2",
    "EnforcePartLimits": "ALL",
    "GresTypes": "gpu",
    "KillWait": "5",
    "MinJobAge": "86400",  # or ended jobs would drop out of `jobs` in the middle of a later test
}
_MARKER = "marker"  # an account with no users, whose priority counts the changes
_SYSTEM_TABLES = Path("/usr/share/mysql/mysql_system_tables.sql")
_MARIADB = (
    *("--no-defaults", "--user=root", "--bind-address=127.0.0.1"),
    *("--innodb-buffer-pool-size=32M", "--innodb-log-file-size=8M", "--innodb-file-per-table=0"),
    *("--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=0", "--skip-sync-frm"),
    *("--innodb-use-native-aio=0", "--innodb-doublewrite=0", "--debug-no-sync"),
)


def programs_of(version="24.11"):
    """The folder with that version's commands. 22.05 is this machine's own."""
    return {"24.11": debian_root() / "opt/slurm/bin", "22.05": Path("/usr/bin")}[version]


def _pairs(values):
    return [f"{name}={value}" for name, value in values.items()]


class RealSlurm:
    """`clusters` is a folder that holds its slurm.yml, and `cluster` is that file as a value.

    `nodes`, `partitions` and `settings` map names to the rest of their lines in slurm.conf. `qos`
    maps names to limits, for a QoS that a partition names and so must exist before the start.
    `licences` maps names to counts. 22.05 runs without accounting.
    """

    def __init__(
        self,
        nodes=NODES,
        partitions=PARTITIONS,
        settings=None,
        *,
        qos=None,
        licences=None,
        version="24.11",
        accounting=True,
    ):
        self.version, self.bin = version, programs_of(version)
        self.has_accounting = accounting and version != "22.05"
        self.folder = Path(tempfile.mkdtemp(prefix="slurm-"))
        self.folder.chmod(0o755)
        self.conf = self.folder / "slurm.conf"
        self.clusters = self.folder / "clusters"
        self.environment = {"SLURM_CONF": str(self.conf), "PATH": f"{self.bin}:/usr/sbin:/usr/bin"}
        job = {"adapter": "slurm", "conf": str(self.conf), "bin": str(self.bin)}
        loopback = {name: {"listen_address": "127.0.0.1"} for name in ("basic", "vnc")}
        config = {"metadata": {"title": "Slurm"}, "job": job, "batch_connect": loopback}
        self.cluster = Cluster("slurm", config)
        self._nodes, self._first_qos = nodes, qos or {}
        self._daemons, self._accounts, self._changes = {}, {"root"}, itertools.count(1)
        self._settings = {**SETTINGS, **(settings or {})}
        if licences:
            self._settings["Licenses"] = ",".join(f"{name}:{n}" for name, n in licences.items())
        self._configure(partitions)

    def run(self, *argv, user=None, check=True, stdin=""):
        """One of Slurm's commands, as root or as this Unix user."""
        done = subprocess.run(
            argv,
            env={**os.environ, **self.environment},
            user=user,
            cwd="/",
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert not (check and done.returncode), f"{argv} failed: {done.stderr}{done.stdout}"
        return done

    def jobs(self, columns="%i", states="all"):
        """One line for each job, in squeue's format; those that have just ended are included."""
        return self.run("squeue", "-a", "-h", "-t", states, "-o", columns).stdout.splitlines()

    def show_job(self, job_id):
        return self.run("scontrol", "show", "job", str(job_id)).stdout

    def add_qos(self, name, **limits):
        """Limits have sacctmgr's names, as in `add_qos("short", MaxWall="7:00:00")`."""
        self.sacctmgr("add", "qos", name, *_pairs(limits))

    def add_account(self, name, parent="root", **limits):
        self.sacctmgr("add", "account", name, f"Parent={parent}", *_pairs(limits))
        self._accounts.add(name)

    def add_user(self, name, account="lab", **limits):
        """The Unix user must exist. A missing account is made, and a user's first is the default.

        As in `add_user("root", "chem", QOS="normal,short", MaxJobs=2)`. A second call for the
        same user and account changes nothing.
        """
        if account not in self._accounts:
            self.add_account(account)
        where = (f"user={name}", f"account={account}")
        if not self.run("sacctmgr", "-nP", "show", "association", *where).stdout:
            self.sacctmgr("add", "user", name, f"Account={account}", *_pairs(limits))

    def set_limits(self, kind, name, **limits):
        """`kind` is "qos", "account" or "user". A limit of -1 is lifted."""
        self.sacctmgr("modify", kind, "where", f"name={name}", "set", *_pairs(limits))

    def sacctmgr(self, *words):
        """Makes any change, and returns once the controller has it."""
        self.run("sacctmgr", "-i", *words)
        if "slurmctld" in self._daemons:
            # Changes reach the controller in their order, so a later one vouches for this one.
            mark = f"Priority={next(self._changes)} "
            self.run("sacctmgr", "-i", "modify", "account", _MARKER, "set", mark.strip())
            show = ("scontrol", "show", "assoc_mgr", "flags=assoc", f"accounts={_MARKER}")
            self._wait_until(lambda: mark in self.run(*show).stdout, "a change of accounts")

    def add_reservation(self, name, **fields):
        """By default it holds all nodes for root, for an hour from now. Fields are scontrol's."""
        usual = {"StartTime": "now", "Duration": "60", "Nodes": "ALL"}
        whose = {} if fields.keys() & {"Users", "Accounts", "Groups"} else {"Users": "root"}
        self.run("scontrol", "create", f"ReservationName={name}", *_pairs(usual | whose | fields))

    def remove_reservation(self, name):
        self.run("scontrol", "delete", f"ReservationName={name}")

    def cancel_all(self):
        if live := self._live_jobs():
            self.run("scancel", *live, check=False)
            self._wait_until(lambda: not self._live_jobs(), "its jobs to end")

    def start(self):
        munge = self.folder / "munge"
        files = [
            f"--{name}={munge / name}" for name in ("socket", "key-file", "pid-file", "seed-file")
        ]
        self._start("munged", "--foreground", "--force", *files)
        self._wait_until((munge / "socket").exists, "munged")
        if self.has_accounting:
            self._start_accounting()
        self._start_slurm()

    def _start_accounting(self):
        data, port = self.folder / "mariadb", self._database_port
        # slurmdbd reads inherited limits through stored procedures, which need the system tables.
        data.mkdir()
        tables = f"CREATE DATABASE mysql;\nUSE mysql;\n{_SYSTEM_TABLES.read_text()}"
        # At its start, a server deletes every temporary table in its tmpdir, another server's too.
        folders = (f"--datadir={data}", f"--tmpdir={data}")
        self.run("mariadbd", *_MARIADB, *folders, "--bootstrap", stdin=tables)
        own = (*folders, f"--socket={data}/socket", f"--port={port}")
        self._start("mariadbd", *_MARIADB, *own, "--skip-grant-tables")
        self._wait_until(lambda: is_listening(port), "MariaDB")
        self._start("slurmdbd", "-D")
        self._wait_until(lambda: is_listening(self._accounting_port), "slurmdbd")
        self.sacctmgr("add", "cluster", self._settings["ClusterName"])
        self.add_account(_MARKER)
        for name, limits in self._first_qos.items():
            self.add_qos(name, **limits)

    def _start_slurm(self):
        self.start_controller()
        for name in self._nodes:
            self._start("slurmd", "-D", "-N", name, "-d", self._path_of("slurmstepd"), key=name)
        self._wait_until(self._nodes_are_idle, "its nodes")

    def start_controller(self):
        self._start("slurmctld", "-D")
        self._wait_until(lambda: "is UP" in self.run("scontrol", "ping", check=False).stdout, "it")

    def stop_controller(self):
        """24.11 can hang as it shuts down, so it gets only the time to save its state."""
        controller = self._daemons["slurmctld"]
        controller.terminate()
        with suppress(subprocess.TimeoutExpired):
            controller.wait(20)
        self._stop("slurmctld")

    def lose_state(self):
        """As when its state folder is lost: it forgets all jobs, and gives out their ids again."""
        self.cancel_all()
        for key in ("slurmctld", *self._nodes):
            self._stop(key)
        for folder in (self.folder / "state", *self.folder.glob("spool-*")):
            shutil.rmtree(folder)
        self._start_slurm()

    @contextmanager
    def stopped(self):
        """slurmctld refuses connections meanwhile. Commands retry for MessageTimeout seconds."""
        self.stop_controller()
        try:
            yield
        finally:
            self.start_controller()

    @contextmanager
    def stalled(self):
        """slurmctld takes connections meanwhile, and acts on them only afterwards."""
        self._daemons["slurmctld"].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._daemons["slurmctld"].send_signal(signal.SIGCONT)

    def close(self):
        try:
            if "slurmctld" in self._daemons:
                self.cancel_all()
        finally:
            for key in reversed(list(self._daemons)):
                self._stop(key)
            shutil.rmtree(self.folder, ignore_errors=True)

    def _configure(self, partitions):
        host, folder = socket.gethostname().partition(".")[0], self.folder
        controller_port, *ports = (free_port() for _ in range(1 + len(self._nodes)))
        for name in ("munge", "state", "clusters"):
            (folder / name).mkdir(mode=0o755)
        (folder / "munge/key-file").touch(0o600)
        (folder / "munge/key-file").write_bytes(os.urandom(128))
        own = {
            "SlurmctldHost": f"{host}(127.0.0.1)",
            "SlurmctldPort": controller_port,
            "AuthInfo": f"socket={folder}/munge/socket",
            "StateSaveLocation": folder / "state",
            "SlurmctldPidFile": folder / "slurmctld.pid",
            "SlurmdSpoolDir": folder / "spool-%n",
            "SlurmdPidFile": folder / "%n.pid",
        }
        if self.version != "22.05":
            own["PluginDir"] = self.bin.with_name("plugins")
        if self.has_accounting:
            own |= self._configure_accounting(host, own)
        lines = _pairs(own | self._settings)
        lines += [
            f"NodeName={name} NodeHostname={host} NodeAddr=127.0.0.1 Port={port} {hardware}"
            for (name, hardware), port in zip(self._nodes.items(), ports, strict=True)
        ]
        lines += [f"PartitionName={name} {limits}" for name, limits in partitions.items()]
        self.conf.write_text("\n".join(lines) + "\n")
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "gres.conf").write_text("".join(self._gpu_lines()))
        (self.clusters / "slurm.yml").write_text(yaml.safe_dump({"v2": self.cluster.config}))

    def _configure_accounting(self, host, own):
        """Writes slurmdbd.conf, and returns what slurm.conf gains."""
        self._database_port, self._accounting_port = free_port(), free_port()
        settings = {
            **{name: own[name] for name in ("AuthInfo", "PluginDir")},
            "DbdHost": host,
            "DbdAddr": "127.0.0.1",
            "DbdPort": self._accounting_port,
            "CommunicationParameters": "NoInAddrAny",
            "PidFile": self.folder / "slurmdbd.pid",
            "SlurmUser": "root",
            "StorageType": "accounting_storage/mysql",
            "StorageHost": "127.0.0.1",
            "StoragePort": self._database_port,
            "StorageUser": "root",
        }
        if private := self._settings.get("PrivateData"):
            settings["PrivateData"] = private
        (self.folder / "slurmdbd.conf").touch(0o600)
        (self.folder / "slurmdbd.conf").write_text("\n".join(_pairs(settings)) + "\n")
        return {
            "AccountingStorageType": "accounting_storage/slurmdbd",
            "AccountingStorageHost": "127.0.0.1",
            "AccountingStoragePort": self._accounting_port,
            "AccountingStoragePass": self.folder / "munge/socket",
            "AccountingStorageEnforce": "associations,limits,qos",
            **({"AccountingStorageTRES": "gres/gpu"} if "GresTypes" in self._settings else {}),
        }

    def _gpu_lines(self):
        """Each GPU is a device like /dev/null, which is enough for CUDA_VISIBLE_DEVICES."""
        for name, hardware in self._nodes.items():
            if gres := hardware.partition("Gres=gpu:")[2]:
                kind, count = gres.split()[0].split(":")
                for number in range(int(count)):
                    device = self.folder / f"{name}-gpu{number}"
                    os.mknod(device, stat.S_IFCHR | 0o666, os.makedev(1, 3))
                    yield f"NodeName={name} Name=gpu Type={kind} File={device}\n"

    def _path_of(self, program):
        path = shutil.which(program, path=self.environment["PATH"])
        assert path, f"{program} is missing: install what scripts/packages-test.txt lists"
        return path

    def _start(self, program, *arguments, key=None):
        with (self.folder / f"{key or program}.log").open("ab") as log:
            self._daemons[key or program] = subprocess.Popen(
                [self._path_of(program), *arguments],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _stop(self, key):
        daemon = self._daemons.pop(key)
        if daemon.poll() is None:
            children = psutil.Process(daemon.pid).children(recursive=True)
            daemon.kill()
            daemon.wait(60)
            for child in psutil.wait_procs(children, timeout=0.2)[1]:
                with suppress(psutil.NoSuchProcess):
                    child.kill()

    def _live_jobs(self):
        return self.jobs("%F", states="pending,running,suspended,completing,configuring")

    def _nodes_are_idle(self):
        states = self.run("sinfo", "-a", "-h", "-o", "%t", check=False).stdout.split()
        return set(states) == {"idle"}

    def _wait_until(self, condition, what):
        def died():
            return [key for key, daemon in self._daemons.items() if daemon.poll() is not None]

        def logs():
            texts = [(self.folder / f"{key}.log").read_text() for key in died() or self._daemons]
            return f"Slurm's wait for {what}:\n" + "\n".join(texts)[-4000:]

        def holds():
            is_met = condition()
            assert is_met or not died(), logs()
            return is_met

        wait_for(holds, logs, seconds=120)


@contextmanager
def running_slurm(**variation):
    """Takes what `RealSlurm` takes."""
    slurm = RealSlurm(**variation)
    try:
        slurm.start()
        yield slurm
    finally:
        slurm.close()


@pytest.fixture(scope="session")
def slurm():
    """One node with 28 cores and two GPUs, shared by all tests: cancel what you submit."""
    with running_slurm() as started:
        yield started


@pytest.fixture(scope="session")
def old_slurm():
    """The same cluster on 22.05, without accounting."""
    with running_slurm(version="22.05") as started:
        yield started


@pytest.fixture
def start_slurm():
    """Starts a Slurm for this test alone, as in `start_slurm(settings={"PrivateData": "jobs"})`."""
    with ExitStack() as started:
        yield lambda **variation: started.enter_context(running_slurm(**variation))
