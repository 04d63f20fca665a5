"""What `slipway web` and `slipway proxy` have in common."""

import argparse
import os
from functools import partial

from portal.cli import startup
from portal.cli.serve.ports import LOOPBACK, listen, port_number
from portal.cli.serve.prepare import prepared
from portal.cli.serve.supervisor import supervise


def add_arguments(parser: argparse.ArgumentParser, variable: str, port: int) -> None:
    parser.add_argument("--host", default=LOOPBACK, help=f"the address (default: {LOOPBACK})")
    parser.add_argument(
        "--port",
        type=port_number,
        metavar="N",
        default=os.environ.get(variable, str(port)),
        help=f"(default: {variable}, or {port})",
    )
    parser.add_argument(
        "--processes",
        type=int,
        choices=range(1, 65),
        default=1,
        metavar="N",
        help="how many share the port (default: 1)",
    )


def run(args: argparse.Namespace, variable: str, kind: str) -> int:
    listener = listen(args.host, args.port)
    os.environ[variable] = str(args.port)
    with prepared():
        from portal.cli.serve import processes

        startup.migrate()
        processes.preload()
        work = partial(getattr(processes, kind), listener)
        supervise({f"{kind} process {number + 1}": work for number in range(args.processes)})
    return 0
