"""The part of this process's environment that commands and jobs may inherit."""

import os
import re
import sys
from functools import lru_cache
from pathlib import Path

# A list of what passes, since nobody can list every name under which a site keeps a secret.
_INHERITED = re.compile(
    r"HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|LD_LIBRARY_PATH"
    r"|KRB5CCNAME|SSH_AUTH_SOCK"
    r"|MODULEPATH\w*|MODULESHOME|LMOD_\w+|BASH_ENV|BASH_FUNC_(module|ml|_module_raw)(%%|\(\))"
    r"|SLURM_CONF|SLURM_CONF_SERVER|SLURM_CLUSTERS|CONDOR_CONFIG|PBS_(CONF_FILE|DEFAULT|EXEC|SERVER)"
    r"|SGE_(ROOT|CELL|QMASTER_PORT|EXECD_PORT)|LSF_(ENVDIR|BINDIR|LIBDIR|SERVERDIR)"
)


def inherited_environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in filter(_INHERITED.fullmatch, os.environ)}
    return {**kept, "PATH": _without_virtualenv(os.environ.get("PATH", os.defpath), sys.prefix)}


@lru_cache(maxsize=1)
def _without_virtualenv(path: str, prefix: str) -> str:
    own = Path(prefix, "bin") if prefix != sys.base_prefix else None
    return os.pathsep.join(each for each in path.split(os.pathsep) if each and Path(each) != own)
