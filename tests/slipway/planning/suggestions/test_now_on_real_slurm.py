import pytest

from tests.slipway.planning.suggestions.measure import measure


@pytest.mark.system
@pytest.mark.slow
def test_the_buttons_that_say_now_start_within_one_scheduling_cycle():
    report = measure(buttons=12)
    assert report["buttons that said now"] >= 12
    assert report["started within a cycle"] >= 0.95 * report["buttons that said now"], report
