"""The part of this process's environment that commands and jobs may inherit."""

import os
import re
import sys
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
    kept = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    return {**kept, "PATH": _path_without_virtualenv()}


def _path_without_virtualenv() -> str:
    own = Path(sys.prefix, "bin") if sys.prefix != sys.base_prefix else None
    return os.pathsep.join(each for each in os.get_exec_path() if each and Path(each) != own)
