"""Torque."""

import time
from collections.abc import Sequence
from typing import Any

from slipway.model.command import Command, Run
from slipway.model.diagnostics import has_errors
from slipway.model.inventory import Inventory
from slipway.model.job import Job
from slipway.schedulers.arguments.mistakes import mistakes_in, unreadable
from slipway.schedulers.arguments.rules.unsupported_key import ignored
from slipway.schedulers.base import Finding, Submission
from slipway.schedulers.matching.nodes import group_nodes
from slipway.schedulers.matching.queues import cannot_run
from slipway.schedulers.output import output_of, program
from slipway.schedulers.pbs import states
from slipway.schedulers.pbs.asked import repeated
from slipway.schedulers.pbs.family import PbsFamily, sees_all_jobs
from slipway.schedulers.pbs.inventory import Entry, read_queue
from slipway.schedulers.pbs.listings import read_listing
from slipway.schedulers.torque.arguments import add_hardware, asked_of_torque, qsub_words
from slipway.schedulers.torque.inventory import read_node
from slipway.schedulers.torque.qsub import READERS
from slipway.schedulers.torque.rules import bad_nodes, select_on_torque, unknown_native_part
from slipway.schedulers.torque.verdict import request_of, verdict_on


class Torque(PbsFamily):
    id = "torque"
    title = "Torque"
    long_listing = ("-f",)
    endings = {
        -4: states.NODE_LOST,
        -10: states.OUT_OF_MEMORY,
        -11: states.OUT_OF_TIME,
        -12: states.OUT_OF_CPU_TIME,
    }

    def native_for_slots(self, count: int) -> dict[str, Any]:
        return {"resources": {"nodes": count}}

    def command(self, name: str, *arguments: str) -> Command:
        keys = self.cluster.section("job")
        variables = {"PBS_DEFAULT": keys.get("host"), "LD_LIBRARY_PATH": keys.get("lib")}
        environment = {variable: str(value) for variable, value in variables.items() if value}
        return Command((program(self.cluster, name), *arguments), environment=environment)

    def submission(self, job: Job, inventory: Inventory | None) -> Submission:
        words, variables = qsub_words(job)
        found = [*unknown_native_part.find(job), *add_hardware(words)]
        if job.input_path:
            fix = "Redirect the input in template/script.sh."
            found.append(ignored(job, "input_path", "Torque gives a job no input", fix))
        asked = asked_of_torque(words)
        found += [*mistakes_in(asked.line), *repeated(asked)]
        found += [*bad_nodes.find(asked), *select_on_torque.find(asked)]
        for name, given in asked.last.items():
            if name in READERS:
                found += unreadable(name, given.text, given.origin, READERS[name])
        request = request_of(asked)
        verdict = (
            verdict_on(asked, request, inventory) if inventory and not has_errors(found) else None
        )
        found += cannot_run(verdict, asked.origin("nodes", "walltime"))
        command, shown = self.qsub(words, variables)
        return Submission(command, shown, request, verdict, tuple(found))

    def inventory(self, run: Run) -> Inventory:
        server = self._server(run)
        queues = read_listing(output_of(run, self.command("qstat", "-Q", "-f")), "Queue:")
        nodes = read_listing(output_of(run, self.command("pbsnodes", "-a")))
        return Inventory(
            time.time(),
            tuple(read_queue(name, queue, server) for name, queue in queues.items()),
            group_nodes(read_node(name, node) for name, node in nodes.items()),
        )

    def _server(self, run: Run) -> Entry:
        listing = read_listing(output_of(run, self.command("qstat", "-B", "-f")), "Server:")
        return next(iter(listing.values()), {})

    def examine(self, run: Run, user: str, wanted: Sequence[str] = ()) -> list[Finding]:
        groups = self.inventory(run).node_groups if wanted else ()
        offered = {feature for group in groups for feature in group.features}
        return [sees_all_jobs(self._server(run), user)] + [
            Finding(True, f"Some nodes have the property {name}.")
            if name in offered
            else Finding(
                False,
                f"No node has the property {name}.",
                f'qmgr -c "set node NODE properties += {name}"',
            )
            for name in wanted
        ]
