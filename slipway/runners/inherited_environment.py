"""The part of this process's environment that commands and jobs may inherit."""

import os
import re
import sys
from pathlib import Path

# An allowlist, since a site may keep a secret under any name.
_INHERITED = re.compile(
    r"HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|LD_LIBRARY_PATH"
    r"|KRB5CCNAME|SSH_AUTH_SOCK"
    r"|MODULEPATH\w*|MODULESHOME|LMOD_\w+|BASH_ENV|BASH_FUNC_(module|ml|_module_raw)(%%|\(\))"
    r"|SLURM_CONF|SLURM_CONF_SERVER|SLURM_CLUSTERS|CONDOR_CONFIG|PBS_(CONF_FILE|DEFAULT|EXEC|SERVER)"
    r"|SGE_(ROOT|CELL|QMASTER_PORT|EXECD_PORT)|LSF_(ENVDIR|BINDIR|LIBDIR|SERVERDIR)"
)


def inherited_environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in filter(_INHERITED.fullmatch, os.environ)}
    virtualenv = Path(sys.prefix, "bin") if sys.prefix != sys.base_prefix else None
    folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    path = os.pathsep.join(each for each in folders if each and Path(each) != virtualenv)
    return {**kept, "PATH": path}
