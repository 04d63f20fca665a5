"""git's own HTTP backend on loopback, for the repositories of one folder."""

import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextmanager
def serving_git(folder):
    """Gives HOST:PORT. moved.git redirects to shell.git."""

    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            if "moved" in path:
                moved = self.path.replace("moved", "shell")
                self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {moved}\r\n\r\n".encode())
                return
            request = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = subprocess.run(
                ["git", "http-backend"], input=body, env=request, stdout=subprocess.PIPE
            )
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()
