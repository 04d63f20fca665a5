"""`slipway doctor`: checks this machine and its clusters, and prints a cure for each failure."""

import argparse
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from rich.console import Console
from rich.text import Text

from portal.cli.doctor import clusters, machine
from portal.cli.doctor.wanted import wanted_by_apps
from portal.core.site import current_site
from slipway.commands.terminal import new_console, printable
from slipway.model.wording import counted
from slipway.schedulers.base import Finding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cluster", metavar="ID", help="check only this one of the clusters")
    parser.add_argument(
        "--want",
        metavar="NAME[=VALUE]",
        action="append",
        default=[],
        help="a feature, resource or slot attribute to look for, besides those that apps ask for",
    )


def run(args: argparse.Namespace) -> int:
    site, console = current_site(), new_console()
    with_jobs = {name: cluster for name, cluster in site.clusters.items() if cluster.adapter}
    if args.cluster and args.cluster not in with_jobs:
        known = ", ".join(with_jobs) or "none"
        Console(stderr=True).print(Text(f"There is no cluster {args.cluster}; there are: {known}."))
        return 2
    chosen = [with_jobs[args.cluster]] if args.cluster else list(with_jobs.values())
    failures = _show(console, "This machine", machine.findings(site))
    wanted = wanted_by_apps(chosen)
    with ThreadPoolExecutor() as pool:
        reports = pool.map(
            lambda each: clusters.findings(each, [*wanted[each.id], *args.want]), chosen
        )
        for cluster, findings in zip(chosen, reports, strict=True):
            failures += _show(console, f"Cluster {cluster.id} ({cluster.adapter})", findings)
    console.print(f"{counted(failures, 'check')} failed." if failures else "All is well.")
    return 1 if failures else 0


def _show(console: Console, heading: str, findings: Sequence[Finding]) -> int:
    """Gives the number of failures."""
    console.print(printable(heading), style="bold")
    for finding in findings:
        mark = ("  ok    ", "green") if finding.ok else ("  FAIL  ", "bold red")
        console.print(Text.assemble(mark, _indented(finding.text)))
        if finding.cure:
            console.print(" " * 8 + _indented(finding.cure), style="green")
    console.print()
    return sum(not finding.ok for finding in findings)


def _indented(text: str) -> str:
    return printable(text).replace("\n", "\n" + " " * 8)
