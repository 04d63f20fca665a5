"""A real Grid Engine with one host. It listens on every address, so it gets a network to itself."""

import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.services.folders import write_files
from tests.services.waiting import wait_for

PROGRAMS, SHARED = Path("/usr/lib/gridengine"), Path("/usr/share/gridengine")
CLIENTS = ("qsub", "qstat", "qdel", "qacct", "qhost", "qconf", "qrls", "qmod")
HOST = "node1"

START = """\
ip link set lo up
hostname node1
mount --bind hosts /etc/hosts
. ./settings
PATH={programs}:$PATH
spoolinit berkeleydb libspoolb "$SGE_ROOT/database" init
spooldefaults configuration configuration
spooldefaults complexes complexes
spooldefaults usersets {shared}/util/resources/usersets
spooldefaults managers root
SGE_ND=1 sge_qmaster &
until qconf -as node1; do sleep 0.2; done
qconf -Ae host
for name in smp mpi; do qconf -Ap $name; done
qconf -Aprj project
qconf -ssconf | sed -E -f scheduling.sed > scheduling
qconf -Msconf scheduling
for name in all.q short.q; do
  qconf -sq | sed -E -e "s/^qname .*/qname $name/" -f queue.sed > queue
  qconf -Aq queue
done
qconf -mattr queue h_rt 1:00:00 short.q
qconf -mattr queue seq_no 1 short.q
qconf -rattr queue pe_list NONE short.q
SGE_ND=1 sge_execd &
touch started
wait
"""

CLIENT = """\
#!/bin/sh
. {folder}/settings
exec nsenter --target {pid} --mount --net --uts --wd="$PWD" {programs}/{name} "$@"
"""


@dataclass(frozen=True)
class Cell:
    folder: Path

    @property
    def config(self):
        """What stands under `v2` in its cluster file."""
        job = {"adapter": "sge", "bin": str(self.folder / "clients"), "sge_root": str(self.folder)}
        return {"job": job}

    def call(self, line):
        name, *arguments = shlex.split(line)
        argv = [self.folder / "clients" / name, *arguments]
        return subprocess.run(argv, capture_output=True, text=True, timeout=60).stdout

    def wait_until(self, condition):
        return wait_for(condition, lambda: (self.folder / "log").read_text()[-3000:], seconds=120)

    def is_ready(self):
        started = (self.folder / "started").exists()
        return started and re.search(r"all\.q@node1 .* lx-\S+ *$", self.call("qstat -f"), re.M)


def _pairs(**values):
    return "".join(f"{name} {value}\n" for name, value in values.items())


def _changed(path, **values):
    text = path.read_text()
    for name, value in values.items():
        text = re.sub(rf"(?m)^{name}\s.*", f"{name} {value}", text)
    return text


def _as_sed(**values):
    return "".join(f"s|^{name} .*|{name} {value}|\n" for name, value in values.items())


def _complex(name, kind, relop, consumable="NO", default="NONE"):
    traits = {"requestable": "YES", "consumable": consumable, "default": default, "urgency": 0}
    return _pairs(name=name, shortcut=name, type=kind, relop=relop, **traits)


def _parallel_environment(name, rule):
    unused = ("user_lists", "xuser_lists", "start_proc_args", "stop_proc_args", "qsort_args")
    return _pairs(
        pe_name=name,
        slots=999,
        allocation_rule=rule,
        control_slaves="FALSE",
        job_is_first_task="TRUE",
        urgency_slots="min",
        accounting_summary="FALSE",
        **dict.fromkeys(unused, "NONE"),
    )


def _files(folder):
    lists = ("user_lists", "xuser_lists", "projects", "xprojects", "report_variables")
    standard = (SHARED / "util/resources/centry").iterdir()
    return {
        "hosts": f"127.0.0.1 {HOST} localhost\n",
        "settings": f"export SGE_ROOT={folder} SGE_CELL=default "
        "SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445\n",
        "default/common/act_qmaster": f"{HOST}\n",
        "default/common/bootstrap": _changed(
            SHARED / "default-bootstrap",
            admin_user="none",
            spooling_params=folder / "database",
            qmaster_spool_dir=folder / "qmaster",
            binary_path=PROGRAMS,
        ),
        "configuration": _changed(
            SHARED / "default-configuration",
            execd_spool_dir=folder / "execd",
            mailer="/bin/true",
            min_uid=0,
            min_gid=0,
            load_report_time="00:00:02",
            reporting_params="accounting=true reporting=false accounting_flush_time=00:00:00",
        ),
        **{f"complexes/{each.name}": each.read_text() for each in standard},
        "complexes/gpu": _complex("gpu", "INT", "<=", "JOB", 0),
        "complexes/gpu_type": _complex("gpu_type", "RESTRING", "=="),
        "complexes/fast": _complex("fast", "BOOL", "==", default=0),
        "host": _pairs(
            hostname=HOST,
            complex_values="gpu=2,gpu_type=a100,fast=TRUE,h_vmem=64G",
            **dict.fromkeys(("load_scaling", "usage_scaling", *lists), "NONE"),
        ),
        "smp": _parallel_environment("smp", "$pe_slots"),
        "mpi": _parallel_environment("mpi", "$fill_up"),
        "project": _pairs(name="phys42", oticket=0, fshare=0, acl="NONE", xacl="NONE"),
        "scheduling.sed": _as_sed(
            schedule_interval="0:0:2",
            flush_submit_sec=1,
            schedd_job_info="true",
            job_load_adjustments="NONE",
        ),
        "queue.sed": _as_sed(hostlist=HOST, slots=8, pe_list="smp mpi", load_thresholds="NONE"),
    }


@pytest.fixture(scope="session")
def grid_engine():
    with tempfile.TemporaryDirectory(prefix="slipway-sge-", dir="/tmp") as name:
        folder = write_files(Path(name), _files(Path(name)))
        for part in ("clients", "database", "qmaster/job_scripts", "execd"):
            (folder / part).mkdir(parents=True)
        # When the first process of a PID namespace is killed, every daemon and job goes with it.
        spaces = ["--mount", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
        start = START.format(programs=PROGRAMS, shared=SHARED)
        argv = ["setpriv", "--pdeathsig=KILL", "unshare", *spaces, "sh", "-ec", start]
        with (folder / "log").open("w") as log:
            first = subprocess.Popen(
                argv, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            for client in CLIENTS:
                path = folder / "clients" / client
                words = {"pid": first.pid, "programs": PROGRAMS, "name": client}
                path.write_text(CLIENT.format(folder=folder, **words))
                path.chmod(0o755)
            cell = Cell(folder)
            cell.wait_until(lambda: first.poll() is not None or cell.is_ready())
            assert first.poll() is None, (folder / "log").read_text()
            yield cell
        finally:
            first.kill()
            first.wait()
