"""The calls that make up a cluster's inventory, and a user's standing."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from slipway.model.command import Command, CommandError, Run
from slipway.model.inventory import Inventory, Standing
from slipway.schedulers.output import complaint, output_of
from slipway.schedulers.slurm import inventory as listings
from slipway.schedulers.slurm.usage import standing, workload


@dataclass(frozen=True)
class Readings:
    run: Run
    command: Callable[..., Command]  # from a program's name and its arguments

    def inventory(self) -> Inventory:
        """What PrivateData hides or a fault keeps back is named in `unseen`."""
        taken_at, config = time.time(), self._show("config")
        settings = listings.read_settings(config)
        private = settings.get("PrivateData", "").split(",")
        if {"jobs", "reservations"}.isdisjoint(private) or self._is_operator(settings):
            private = []
        unseen: list[str] = []

        def attempt(what: str, read: Callable[[], str]) -> str:
            try:
                return read()
            except CommandError as error:
                if what in ("partitions", "nodes") and "permission denied" not in str(error):
                    raise
                unseen.append(what)
                return ""

        partitions = attempt("partitions", lambda: self._show("partition"))
        nodes = attempt("nodes", lambda: self._show("node"))
        separator = _separator()
        jobs = "" if "jobs" in private else attempt("the jobs ahead", lambda: self._jobs(separator))
        reservations = attempt("reservations", lambda: self._show("reservation"))
        licences = attempt("licences", lambda: self._show("licenses"))
        hidden = {"jobs": "the jobs ahead", "reservations": "reservations"}
        unseen += [what for key, what in hidden.items() if key in private]

        inventory, each_node = listings.read_cluster(
            config, partitions, nodes, reservations, licences, taken_at
        )
        if "associations" in settings.get("AccountingStorageEnforce", ""):
            columns = f"format={','.join(standing.QOS_COLUMNS)}"
            qos = standing.read_qos(attempt("QoS limits", lambda: self._sacctmgr("qos", columns)))
            inventory = replace(inventory, settings={**settings, **qos})
        rows = None if "the jobs ahead" in unseen else workload.read_rows(jobs, separator)
        inventory = replace(inventory, unseen=tuple(dict.fromkeys(unseen)))
        return workload.with_workload(inventory, each_node, rows)

    def standing(self, user: str, inventory: Inventory) -> Standing:
        taken_at, separator = time.time(), _separator()
        own = Standing(taken_at, attributes={"User": user})
        if "associations" in inventory.settings.get("AccountingStorageEnforce", ""):
            where = (f"user={user}", f"cluster={inventory.settings.get('ClusterName', '')}")
            columns = f"format={standing.ASSOCIATION_COLUMNS}"
            associations = self._sacctmgr("association", *where, columns)
            manager = self._show("assoc_mgr", f"users={user}", "flags=users,assoc,qos")
            if "Association Manager" not in manager:  # scontrol exits with 0 after a refusal
                raise CommandError("scontrol show assoc_mgr listed nothing.")
            own = standing.read_standing(user, manager, associations, inventory, taken_at)
        rows = workload.read_rows(self._jobs(separator, f"--user={user}"), separator)
        return replace(own, jobs=workload.own_jobs(rows, taken_at))

    def _is_operator(self, settings: dict[str, str]) -> bool:
        user = output_of(self.run, Command(("id", "-un"))).strip()
        if user in ("root", settings.get("SlurmUser", "").partition("(")[0]):
            return True
        if "slurmdbd" not in settings.get("AccountingStorageType", ""):
            return False
        level = self._sacctmgr("user", f"name={user}", "format=AdminLevel")
        return level.strip() in ("Operator", "Administrator")

    def _show(self, *what: str) -> str:
        command = self.command("scontrol", "--all", "--details", "-o", "show", *what)
        environment = {**command.environment, "SLURM_TIME_FORMAT": "%s"}
        return output_of(self.run, replace(command, environment=environment))

    def _sacctmgr(self, *arguments: str) -> str:
        return output_of(self.run, self.command("sacctmgr", "-nP", "show", *arguments))

    def _jobs(self, separator: str, *selection: str) -> str:
        columns = ",".join(f"{column}:{separator}" for column in workload.COLUMNS)
        options = ("--all", "--noheader", "--noconvert", f"--Format={columns}", *selection)
        answer = self.run(self.command("squeue", *options))
        # Some versions end with status 0 after a timeout.
        if answer.status != 0 or "slurm_load_job" in answer.stderr:
            raise CommandError(complaint(answer, "squeue"))
        return answer.stdout


def _separator() -> str:
    """One that no job's text holds, and that a site's wrapper can pass through a shell."""
    return f"_{os.urandom(4).hex()}_"
