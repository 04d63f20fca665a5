"""A portal of separate processes, each started again whenever it is found dead."""

import json
import threading
from pathlib import Path

from tests.services.portal import Portal, free_port
from tests.services.programs import Programs

SEARCH_SECONDS = 8
_APP = {
    "manifest.yml": "name: Brief\n",
    "form.yml": "cluster: slurm\nform: [fault, seconds]\n",
    "submit.yml.j2": 'script: {native: ["--comment", "fault:{{ fault }}"]}\n',
    "template/script.sh.j2": "#!/bin/bash\nsleep {{ seconds }}\ndate +%s.%N > last_alive\n",
}
_SETTINGS = {
    "SLIPWAY_LIMIT_LAUNCHES_PER_MINUTE": "100000",
    "SLIPWAY_LIMIT_LIVE_SESSIONS": "100000",
    "SLIPWAY_POLL_SECONDS": "1",
    "SLIPWAY_SEARCH_SECONDS": str(SEARCH_SECONDS),
}


class Stack(Portal):
    def __init__(self, folder, slurm, environment):
        self.programs = Programs(folder / "bin")
        faulty = Path(__file__).with_name("sbatch.sh").read_text()
        self.programs.replace("sbatch", f"late={SEARCH_SECONDS + 4}\n{faulty}")
        clusters = {"slurm": self.programs.cluster_file(slurm)}
        super().__init__(folder, clusters, _SETTINGS | environment)
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._commands = {
            "web": ("web", "--port", port),
            "beat": ("beat",),
            "worker 1": ("worker",),
            "worker 2": ("worker",),
        }
        self._parts = {}
        self._closing = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running)

    def start(self):
        self.import_app("brief", _APP)
        self._tokens[None] = self.slipway("token")
        self._keeper.start()
        return self

    def _keep_running(self):
        with self._log.open("a") as log:
            while not self._closing.wait(0.1):
                for name, command in self._commands.items():
                    if name not in self._parts or self._parts[name].poll() is not None:
                        self._parts[name] = self.spawn(*command, stdout=log, stderr=log)

    def kill(self, name):
        self._parts[name].kill()

    def sessions_stored(self):
        rows = json.loads(self.slipway("manage", "dumpdata", "launches.Session"))
        return {row["pk"]: row["fields"] for row in rows}

    def close(self):
        self._closing.set()
        if self._keeper.is_alive():
            self._keeper.join()
        for part in self._parts.values():
            part.kill()
            part.wait()
