"""The portal's processes, with two workers. Unlike `slipway serve`, it restarts them with no pause.

Each one's process id is kept in NAME.pid, in the working folder.
"""

import os
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path

from portal.cli import startup
from portal.cli.serve.ports import LOOPBACK, listen
from portal.cli.serve.prepare import prepared
from portal.cli.serve.supervisor import fork


def keep_running(works):
    running = {}
    while True:
        for name, work in works.items():
            if name not in running or not running[name].is_alive():
                running[name] = fork(name, work)
                Path("new.pid").write_text(str(running[name].pid))
                Path("new.pid").rename(f"{name}.pid")
        wait([process.sentinel for process in running.values()], timeout=0.2)


if __name__ == "__main__":
    listener = listen(LOOPBACK, int(os.environ["SLIPWAY_PORT"]))
    with prepared():
        from portal.cli.serve import processes

        startup.migrate()
        processes.preload()
        workers = dict.fromkeys(("worker-1", "worker-2"), processes.worker)
        keep_running({"web": partial(processes.web, listener), "beat": processes.beat, **workers})
