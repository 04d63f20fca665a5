"""Slurm's programs behind scripts that a test can count, break and delay."""

import psutil
import yaml

from tests.services.slurm import programs_of


class Programs:
    """A cluster's `bin` folder: Slurm's own programs, which also note each call."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "calls").touch()
        for name in ("sbatch", "squeue", "scancel", "scontrol", "sacct", "sinfo", "sacctmgr"):
            self.replace(name, 'exec "$real" "$@"')

    def replace(self, name, script):
        note = f"(IFS=$'\\t'; echo \"{name}$IFS$*\") >> {self.folder}/calls"
        draft = self.folder / f"{name}.new"  # a portal may be running the old one just now
        draft.write_text(f"#!/bin/bash\nreal={programs_of() / name}\n{note}\n{script}\n")
        draft.chmod(0o755)
        draft.replace(self.folder / name)

    def calls(self, name=None):
        calls = [line.split("\t") for line in (self.folder / "calls").read_text().splitlines()]
        return [call for call in calls if name in (None, call[0])]

    def cluster_file(self, slurm):
        job = {**slurm.cluster.section("job"), "bin": str(self.folder)}
        return yaml.safe_dump({"v2": {"job": job}})

    def are_running(self):
        commands = (each.info["cmdline"] or () for each in psutil.process_iter(["cmdline"]))
        return any(word.startswith(f"{self.folder}/") for words in commands for word in words)
