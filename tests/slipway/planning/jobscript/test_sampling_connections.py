"""An idle rule must not end a session that is used past the proxy."""

import socket

import pytest

from tests.services.loads import python
from tests.slipway.planning.jobscript.test_sampling import DONE, next_samples, samples_of

pytestmark = pytest.mark.slow


@pytest.fixture
def job(run_job):
    address = "('127.0.0.1', int(os.environ['port']))"
    listen = python(f"import os, socket, time\nserver = socket.create_server({address})\n{DONE}")
    job = run_job(listen, sample_seconds=1, before_script="port=$(find_port)")
    job.text("done")
    return job


def quiet_since(samples):
    return samples.points[-1].elapsed - samples.quiet


def test_a_connection_that_has_come_and_gone_still_shows(job):
    with socket.create_connection(("127.0.0.1", job.connection.port)):
        seen = samples_of(job, lambda samples: samples.connections)
    later = samples_of(job, lambda samples: samples.connections == 0)
    assert quiet_since(later) > seen.points[-1].elapsed


def test_connections_are_unknown_where_the_sampler_cannot_read_the_port(job):
    (job.folder / "connection.yml").write_text(f"{{host: n1, port: {job.connection.port}}}\n")
    next_samples(job)
    assert samples_of(job, lambda samples: samples.quiet).connections is None
