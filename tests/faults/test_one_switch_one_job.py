import pytest

from tests.faults.switching import FAULTS, run


@pytest.mark.system
@pytest.mark.slow
def test_a_switch_leaves_one_job_wherever_a_worker_is_killed():
    alone = ("old-starts", "die-after-cancel")
    report = run(switches=len(FAULTS), seed=7, embedded=True, outages=False, alone=alone)
    assert report["violations"] == []
    assert "old-starts: old ran, new cancelled" in report["outcomes"]
    assert "die-after-cancel: old cancelled, new ran" in report["outcomes"]
