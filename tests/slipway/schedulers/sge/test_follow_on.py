"""A follow-on on a real Grid Engine."""

from slipway.model.cluster import Cluster
from slipway.schedulers.sge.scheduler import GridEngine
from tests.services.jobs import run, staged, submit


def test_a_follow_on_waits_and_then_starts_though_the_first_was_cancelled(grid_engine, tmp_path):
    sge = GridEngine(Cluster("grid", grid_engine.config))

    def status(job_id, state):
        return grid_engine.wait_until(
            lambda: (job := sge.job(run, job_id)) and job.state == state and job
        )

    try:
        first = submit(sge, staged(tmp_path, "exec sleep 600"))
        status(first, "running")
        options = sge.options_to_follow(("qsub",), first)
        second = submit(sge, staged(tmp_path, "exec sleep 600", *options))
        grid_engine.wait_until(lambda: "another job" in status(second, "queued").reason)
        sge.cancel(run, first)
        status(second, "running")
    finally:
        grid_engine.call("qdel -u root")
        grid_engine.wait_until(lambda: not grid_engine.call("qstat"))
