"""Written after the formats in LSF's manuals and in public listings. No real LSF gave these."""

import json
from pathlib import PurePath

from slipway.model.command import Result

QUEUES = """
QUEUE: normal
  -- For most jobs.  This is the default queue.

PARAMETERS/STATISTICS
PRIO NICE STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN SSUSP USUSP  RSV
 30    0  Open:Active       -    -    -    -    40     0    40     0     0    0

DEFAULT LIMITS:
 RUNLIMIT
 60.0 min

MAXIMUM LIMITS:
 CPULIMIT                 RUNLIMIT
 9000.0 min of head       2880.0 min of head

 TASKLIMIT
 1 1 96

USERS: all
HOSTS:  all ~gpus/
-------------------------------------------------------------------------------

QUEUE: gpu
  -- Not the default queue: ask for a GPU here, and only if the job uses it.

PARAMETERS/STATISTICS
PRIO NICE STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN SSUSP USUSP  RSV
 40    0  Open:Active       -    -    -    -     0     0     0     0     0    0

 RUNLIMIT
 60.0 min

USERS: all
HOSTS:  gpus/+2
-------------------------------------------------------------------------------

QUEUE: old
  -- No description provided.

PARAMETERS/STATISTICS
PRIO NICE STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN SSUSP USUSP  RSV
 10    0  Closed:Inact      -    -    -    -     0     0     0     0     0    0

USERS: all
HOSTS:  c1
"""

ANSWERS = {
    "bqueues -l": QUEUES,
    "bhosts -w -X": """\
HOST_NAME          STATUS          JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV
c1                 ok              -     32      8      8      0      0      0
c2                 closed_Full     -     32     32     32      0      0      0
c3                 unavail         -     32      0      0      0      0      0
g1                 ok              -      -      0      0      0      0      0
""",
    "lshosts -w": """\
HOST_NAME                       type       model  cpuf ncpus maxmem maxswp server RESOURCES
c1                            X86_64        Gold  15.0    32   128G     4G    Yes (avx ib)
c2                            X86_64        Gold  15.0    32   128G     4G    Yes (avx ib)
c3                            X86_64      Silver  12.0    32  62.5G      -    Yes ()
g1                            X86_64        Gold  15.0    16   256G     4G    Yes (avx)
desk                          X86_64        Gold  15.0     -      -      -     No ()
""",
    "lsinfo -r -w": """\
RESOURCE_NAME   TYPE   ORDER  DESCRIPTION
mem           Numeric   Dec   Available memory (Mbytes)
scratch       Numeric   Dec   Local disk
avx           Boolean   N/A   Vector instructions
ib            Boolean   N/A   InfiniBand
fpga          Boolean   N/A   FPGA
model          String   N/A   Host model
""",
    "bmgroup -r -w": "GROUP_NAME    HOSTS\ngpus         g1\n",
    "lshosts -gpu -w": """\
HOST_NAME   gpu_id            gpu_model   gpu_driver   gpu_factor      numa_id
g1               0  TeslaV100_SXM2_32GB       535.54          7.0            0
                 1  TeslaV100_SXM2_32GB       535.54          7.0            1
""",
    "bparams -a": "lsb.params configuration\n\tRESOURCE_RESERVE_PER_TASK = Y\n",
}


def bjobs(*records):
    blank = {"JOBID": "7", "USER": "researcher", "COMMAND": "/s/abc/job_script_content.sh"}
    answer = {"COMMAND": "bjobs", "JOBS": len(records), "RECORDS": [blank | r for r in records]}
    return Result(0, json.dumps(answer, indent=2))


def run(command):
    name = PurePath(command.argv[0]).name
    line = " ".join([name, *command.argv[1:]])
    if name == "bjobs":
        return bjobs()
    return Result(0, "", "IBM Spectrum LSF") if line.endswith(" -V") else Result(0, ANSWERS[line])
