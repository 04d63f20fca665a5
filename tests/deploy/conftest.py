import subprocess
from contextlib import ExitStack

import pytest

from tests.services.unix_users import as_account


@pytest.fixture
def start_process():
    """Runs a command until the test ends. pytest shows its output beside a failure."""
    with ExitStack() as stack:

        def start(argv, environment=None, account=None):
            argv = as_account(account, *argv) if account else argv
            process = subprocess.Popen(argv, env=environment, cwd="/", stdin=subprocess.DEVNULL)
            stack.callback(process.wait, 60)
            stack.callback(process.terminate)
            return process

        yield start
