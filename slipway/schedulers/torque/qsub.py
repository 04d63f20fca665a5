"""The options of Torque's qsub, and the resources whose values Slipway reads."""

from slipway.schedulers.arguments.amounts import read_clock
from slipway.schedulers.arguments.options import (
    CommandOption,
    OptionTable,
    matching,
    single_dashed,
    whole_number,
)
from slipway.schedulers.pbs.qsub import COMMON
from slipway.schedulers.pbs.values import read_size, read_time

_NAME = matching(
    r"[!-~]{1,256}",
    "is no job name: Torque takes up to 256 plain characters, with no space",
    "Write it with letters, digits, - and _.",
)

QSUB = OptionTable(
    "qsub",
    "getopt",
    [
        *COMMON,
        *single_dashed("E n x", takes="nothing"),
        *single_dashed("b i J K t T"),
        *single_dashed("d D F w", free_text=True),
        CommandOption(("-L",), repeats=True),
        CommandOption(("-N",), read=_NAME, may_be_empty=False),
    ],
)


def read_duration(text: str) -> int:
    """Unlike PBS, Torque takes days before the hours."""
    seconds = read_clock(text) if text.count(":") == 3 else None
    return read_time(text) if seconds is None else seconds


# A server knows these, and those that its extra_resc names.
_NAMES = """
    advres arch cpaalloccookie cpaadmincookie cpapartitionid cpuclock cpupercent cput ddisk deadline
    depend dmem energy_used epilogue feature file flags gattr geometry gmetric gpus gres host
    hostlist image jgroup jobflags latency loglevel maxmem mem mics minpreempttime minprocspeed
    minwclimit mpparch mppdepth mppe mpphost mpplabel mpplabels mppmem mppnodect mppnodes mppnppn
    mppt mpptime mppwidth mta mtb mtc mtd mte mtf mtg mth naccesspolicy nallocpolicy ncpus neednodes
    nice nodect nodemask nodes nodeset opsys os other partition pcput pe_mask pf pmem pmppt ppf pref
    procct procs procs_bitmap prologue psds pvmem qos queuejob reqattr retrycc retrycount rmtype sds
    select sid signal size software spriority srfs_assist srfs_big srfs_fast srfs_tmp stagein
    subnode subnode_list taskdistpolicy taskspn template termsig termtime tid tokens tpn trig trl
    var vcores vmem walltime wcrequeue
"""
BUILT_IN = frozenset(_NAMES.split())

READERS = {
    **dict.fromkeys(("mem", "pmem", "vmem", "pvmem"), read_size),
    **dict.fromkeys(("walltime", "cput", "pcput"), read_duration),
    **dict.fromkeys(("procs", "ncpus"), whole_number),
}
