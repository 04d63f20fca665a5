"""A real PostgreSQL on loopback, with a new database for each test."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.services.ports import free_port
from tests.services.waiting import wait_for


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    found = max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=shutil.which(name))
    assert found, "PostgreSQL is not installed. `make test` installs it."
    return found


class Postgres:
    def __init__(self, folder):
        self.port = free_port()
        self.url = None  # of the current test's database
        self._data = folder / "data"
        password = secrets.token_hex(16)
        self._server_url = f"postgres://slipway:{password}@127.0.0.1:{self.port}"
        self._options = {"cwd": folder, "stdout": subprocess.DEVNULL}
        (folder / "password").write_text(password)
        if os.geteuid() == 0:  # which PostgreSQL refuses to run as
            shutil.chown(folder, "postgres")
            self._options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        options = ["-U", "slipway", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8"]
        command = [postgres_program("initdb"), "--no-sync", "--locale=C", *options, self._data]
        subprocess.run(command, check=True, **self._options)

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F", "-N", "300"]
        command = [postgres_program("postgres"), "-D", self._data, *options]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._options)
        wait_for(self._answers, "PostgreSQL")
        return self

    def _answers(self):
        try:
            return self.query("SELECT 1", f"{self._server_url}/postgres")
        except psycopg.OperationalError:
            assert self.process.poll() is None, "postgres ended"
            return False

    def query(self, sql, url=None):
        with psycopg.connect(url or self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def new_database(self):
        name = f"slipway_{secrets.token_hex(4)}"
        self.query(f"CREATE DATABASE {name}", f"{self._server_url}/postgres")
        return f"{self._server_url}/{name}"

    def drop_connections(self):
        self.query(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )

    def kill(self):
        """As a crash would: the next start recovers from the write-ahead log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def restart(self):
        self.kill()
        return self.start()


@pytest.fixture(scope="session")
def _postgres_server():
    with tempfile.TemporaryDirectory(prefix="slipway-postgres-") as folder:
        server = Postgres(Path(folder)).start()
        yield server
        server.kill()


@pytest.fixture
def postgres(_postgres_server):
    if _postgres_server.process.poll() is not None:
        _postgres_server.start()
    _postgres_server.url = _postgres_server.new_database()
    return _postgres_server
