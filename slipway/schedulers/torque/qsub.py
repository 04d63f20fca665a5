"""The options of Torque's qsub, and the resources whose values Slipway reads."""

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

READERS = {
    **dict.fromkeys(("mem", "pmem", "vmem", "pvmem"), read_size),
    **dict.fromkeys(("walltime", "cput", "pcput"), read_time),
    **dict.fromkeys(("procs", "ncpus"), whole_number),
}
