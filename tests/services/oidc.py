"""An OpenID Connect provider on loopback: real signed tokens, and any subject may sign in."""

import subprocess
import sys

import pytest
import requests

from tests.services.ports import free_port
from tests.services.waiting import wait_for


class Provider:
    def __init__(self):
        port = free_port()
        self.issuer = f"http://127.0.0.1:{port}"
        options = ["--port", str(port), "--require-nonce", "true"]
        command = [sys.executable, "-m", "oidc_provider_mock", *options]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def answers(self):
        try:
            return requests.get(f"{self.issuer}/jwks", timeout=60).ok
        except requests.ConnectionError:
            assert self.process.poll() is None, "The provider ended"
            return False

    def know(self, subject, **claims):
        requests.put(f"{self.issuer}/users/{subject}", json=claims, timeout=60).raise_for_status()

    def submit(self, url, **form):
        """Fills in its sign-in page, and gives the address that it sends the browser back to."""
        return requests.post(url, form, allow_redirects=False, timeout=60).headers["Location"]


@pytest.fixture(scope="session")
def oidc_provider():
    provider = Provider()
    try:
        wait_for(provider.answers, "the OIDC provider")
        yield provider
    finally:
        provider.process.kill()
        provider.process.wait()
