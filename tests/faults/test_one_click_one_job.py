import pytest

from tests.faults.run import run
from tests.faults.verdict import violations


@pytest.mark.parametrize("embedded", [False, True], ids=["Redis and PostgreSQL", "embedded"])
@pytest.mark.system
@pytest.mark.slow
def test_every_accepted_launch_has_one_job_or_a_clear_failure(embedded):
    report = run(launches=16, seed=7, embedded=embedded)
    assert report["violations"] == []
    assert report["launches"] == 16
    assert any(outcome.startswith("completed") for outcome in report["outcomes"])


def test_the_verdict_notices_a_second_job_a_stray_job_and_an_early_end(tmp_path):
    (tmp_path / "last_alive").write_text("2000000000.5\n")
    ended = {"state": "completed", "reason": "Done.", "ended_at": "2026-01-01T00:00:00Z"}
    sessions = {"a": {**ended, "job_id": "1", "folder": str(tmp_path)}}
    jobs = {"a": [("1", "COMPLETED")], "stray": [("2", "RUNNING")]}
    assert violations({"a"}, sessions, jobs, [["sbatch", "/a/job"]] * 2) == [
        "[('2', 'RUNNING')] has no session",
        "a was submitted 2 times",
        "a was shown as completed while its job ran",
    ]
