"""nginx as a plain reverse proxy, with one worker, as Slipway's proxy has."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.served import listens
from tests.services.ports import free_port
from tests.services.waiting import wait_for

_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port};
    location / {{
      proxy_pass http://127.0.0.1:{upstream};
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
      proxy_buffering off;
      proxy_buffer_size 256k; proxy_buffers 4 256k;  # the default of 4 kB would hold it back
    }}
  }}
}}
"""


@contextmanager
def nginx_before(upstream: int, folder: Path) -> Iterator[int]:
    port = free_port()
    folder.mkdir()
    (folder / "nginx.conf").write_text(_CONFIGURATION.format(port=port, upstream=upstream))
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for(lambda: listens(port), "nginx")
            yield port
        finally:
            process.terminate()
