"""A real Redis on loopback. It keeps nothing on disk, so a kill loses its queue."""

import subprocess

import pytest
import redis

from tests.services.ports import free_port
from tests.services.waiting import wait_for


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        wait_for(self._answers, "Redis")
        return self

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            assert self.process.poll() is None, "redis-server ended"
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        return self.start()


@pytest.fixture
def redis_server():
    server = Redis().start()
    yield server
    server.kill()
