"""A cluster that lists accounts, although the tests' Slurm has no accounting database."""

import json

from tests.services.folders import write_files

_WRAPPERS = {
    "sacctmgr": "#!/bin/sh\nprintf 'chem|normal\\nphys|high,normal\\n'\n",
    "scontrol": "#!/bin/bash\nset -o pipefail\n"
    'scontrol "$@" | sed "/^AccountingStorageType/s/=.*/= accounting_storage\\/slurmdbd/"\n',
}
MANY_LAUNCHES = {
    f"SLIPWAY_LIMIT_{name}": "100" for name in ("LAUNCHES_PER_MINUTE", "LIVE_SESSIONS")
}


def cluster_with_accounts(slurm, folder):
    """The text of its file. Everyone has the accounts `chem` and `phys`."""
    write_files(folder, _WRAPPERS)
    for name in _WRAPPERS:
        (folder / name).chmod(0o755)
    config = slurm.cluster.config
    job = {**config["job"], "bin_overrides": {name: str(folder / name) for name in _WRAPPERS}}
    return json.dumps({"v2": {**config, "job": job}})
