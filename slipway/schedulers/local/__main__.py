"""The commands of the local scheduler: submit, list, cancel, extend and machine."""

import argparse
import json
import os
import socket
import sys
import time
from dataclasses import asdict
from pathlib import Path

import psutil

from slipway.schedulers.arguments.amounts import read_clock
from slipway.schedulers.local.job_supervisor import Supervisor, end_unsupervised
from slipway.schedulers.local.records import (
    ADD_A_MINUTE,
    CANCEL,
    DEFAULT_FOLDER,
    JobRecord,
    Records,
)

_WRITING = os.O_WRONLY | os.O_CREAT | os.O_APPEND
_PATIENCE_SECONDS = 10


def _submit(records: Records, args: argparse.Namespace) -> None:
    """Prints the job's id once its script has started, and leaves a supervisor behind."""
    Path(args.script).stat()
    streams = [os.open(args.input, os.O_RDONLY)]
    streams += [os.open(path, _WRITING, 0o600) for path in (args.output, args.error or args.output)]
    records.forget_old()
    supervisor = Supervisor(records, *records.create(args.script, args.time))
    heard, told = os.pipe()
    if os.fork():
        os.close(told)
        if failure := os.read(heard, 4096):
            sys.exit(failure.decode())
        print(supervisor.record.id)
        return
    _detach()
    try:
        supervisor.start([args.shell, args.script, *args.arguments], args.chdir, streams)
    except OSError as error:
        os.write(told, _in_words(error).encode())
        return
    os.close(told)
    supervisor.watch()


def _detach() -> None:
    os.setsid()
    os.chdir("/")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)


def _list(records: Records, args: argparse.Namespace) -> None:
    listed = filter(None, map(records.read, args.ids)) if args.ids else records
    print(json.dumps([asdict(_settled(records, record)) for record in listed]))


def _settled(records: Records, record: JobRecord) -> JobRecord:
    if record.ending or record.host != socket.gethostname() or records.tell(record.id):
        return record
    latest = records.read(record.id) or record  # it may have ended since it was read
    if latest.ending:
        return latest
    end_unsupervised(record)
    return records.end(record, "node")


def _cancel(records: Records, args: argparse.Namespace) -> None:
    record = records.read(args.id)
    if record is None or _settled(records, record).ending:
        return
    if record.host != socket.gethostname():
        sys.exit(f"The job runs on {record.host}. Start Slipway there to cancel it.")
    records.tell(record.id, CANCEL)


def _extend(records: Records, args: argparse.Namespace) -> None:
    record = records.read(args.id)
    if not (record and records.tell(record.id, ADD_A_MINUTE * args.minutes)):
        sys.exit("The job is not running on this machine.")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (records.read(record.id) or record).seconds == record.seconds:
        if time.monotonic() > deadline:
            sys.exit("The process that watches the job did not take the new time limit.")
        time.sleep(0.02)


def _machine(records: Records, args: argparse.Namespace) -> None:
    memory = psutil.virtual_memory()
    cores = len(os.sched_getaffinity(0))
    gpus = len(list(Path("/dev").glob("nvidia[0-9]*")))
    machine = {
        "name": socket.gethostname(),
        "cores": cores,
        "memory_mb": memory.total // 2**20,
        "gpus": {"": gpus} if gpus else {},
        "used_cores": min(int(os.getloadavg()[0]), cores),
        "used_memory_mb": (memory.total - memory.available) // 2**20,
    }
    print(json.dumps(machine))


def _in_words(error: OSError) -> str:
    return f"{error.filename or 'The job could not start'}: {error.strerror}."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="local", description=__doc__)
    parser.add_argument("--records", default=DEFAULT_FOLDER)
    commands = parser.add_subparsers(required=True)
    submit, listing, cancel, extend, machine = map(
        commands.add_parser, ("submit", "list", "cancel", "extend", "machine")
    )
    submit.set_defaults(run=_submit)
    submit.add_argument("--time", type=read_clock, required=True)
    submit.add_argument("--chdir", required=True)
    submit.add_argument("--output", required=True)
    submit.add_argument("--error")
    submit.add_argument("--input", default=os.devnull)
    submit.add_argument("--shell", default="bash")
    submit.add_argument("script")
    submit.add_argument("arguments", nargs=argparse.REMAINDER)
    listing.set_defaults(run=_list)
    listing.add_argument("ids", nargs="*")
    cancel.set_defaults(run=_cancel)
    cancel.add_argument("id")
    extend.set_defaults(run=_extend)
    extend.add_argument("--minutes", type=int, required=True)
    extend.add_argument("id")
    machine.set_defaults(run=_machine)
    return parser


if __name__ == "__main__":
    given = _parser().parse_args()
    try:
        given.run(Records(Path(given.records).expanduser()), given)
    except OSError as problem:
        sys.exit(_in_words(problem))
