"""What sbatch takes, from Slurm 22.05 on."""

from collections.abc import Iterator
from typing import Any

from slipway.schedulers.arguments.options import CommandOption, OptionTable, whole_number
from slipway.schedulers.slurm import values
from slipway.schedulers.slurm.constraint import read_constraint


def _options(names: str, **traits: Any) -> Iterator[CommandOption]:
    """`nodes/N` is --nodes and -N."""
    for each in names.split():
        spellings = (f"--{name}" if name[1:] else f"-{name}" for name in each.split("/"))
        yield CommandOption(tuple(spellings), **traits)


SBATCH = OptionTable(
    "sbatch",
    "getopt_long",
    [
        *_options("nodes/N", read=values.read_nodes, may_be_empty=False),
        *_options(
            "ntasks/n cpus-per-task/c ntasks-per-node/tasks-per-node cpus-per-gpu mincpus",
            read=values.read_count,
            may_be_empty=False,
        ),
        *_options(
            "ntasks-per-core ntasks-per-socket ntasks-per-gpu ntasks-per-tres",
            read=whole_number,
            may_be_empty=False,
        ),
        *_options("mem mem-per-cpu mem-per-gpu tmp", read=values.read_size, may_be_empty=False),
        *_options("time/t time-min", read=values.read_time, may_be_empty=False),
        *_options("gres", read=values.read_gres, may_be_empty=False),
        *_options("gpus/G gpus-per-node gpus-per-task gpus-per-socket", read=values.read_gpus),
        *_options("partition/p", read=values.read_partitions, may_be_empty=False),
        *_options("account/A qos/q reservation", read=values.read_name),
        *_options("constraint/C prefer", read=read_constraint),
        *_options("nodelist/w exclude/x", read=values.read_hosts),
        *_options("mail-type", read=values.read_mail_types, may_be_empty=False, repeats=True),
        *_options("open-mode", read=values.one_of("append", "truncate")),
        *_options("export", free_text=True, repeats=True),  # see the rule environment-lost
        *_options("exclusive", takes="attached", read=values.one_of("user", "mcs", "topo")),
        *_options(
            "job-name/J comment chdir/D input/i output/o error/e extra wckey wrap",
            free_text=True,
        ),
        *_options(
            "batch begin/b clusters/cluster/M cores-per-socket deadline distribution/m gres-flags "
            "hint signal sockets-per-node threads-per-core",
            may_be_empty=False,
        ),
        *_options(
            "acctg-freq array/a bb bbf cluster-constraint container container-id container-type "
            "core-spec/S cpu-freq delay-boot dependency/d export-file extra-node-info/B gid "
            "gpu-bind gpu-freq kill-on-invalid-dep licenses/L mail-user mcs-label mem-bind "
            "mem-update network nodefile/F power priority profile resources runtime segment "
            "switches thread-spec tres-bind tres-per-task uid wait-all-nodes"
        ),
        *_options(
            "get-user-env nice no-kill/k oom-kill-step propagate resv-ports", takes="attached"
        ),
        *_options(
            "consolidate-segments contiguous external help/h hold/H ignore-pbs no-requeue "
            "overcommit/O oversubscribe/s parsable quiet/Q reboot requeue spread-job "
            "spread-segments stepmgr test-only usage use-min-nodes verbose/v version/V wait/W",
            takes="nothing",
        ),
    ],
    exclusive=[
        ("--mem", "--mem-per-cpu", "--mem-per-gpu"),
        ("--cpus-per-task", "--cpus-per-gpu"),
        ("--ntasks-per-gpu", "--gpus-per-task"),
        ("--ntasks-per-gpu", "--gpus-per-socket"),
        ("--ntasks-per-gpu", "--ntasks-per-node"),
        ("--core-spec", "--thread-spec"),
    ],
)
