import pytest

from portal.launch.showing.remembering import remembered


@pytest.mark.parametrize(("text", "times", "runs"), [("a", 1, 1), ("a" * 50, 0, 2), ("a", 50, 2)])
def test_only_a_short_call_with_a_short_result_is_kept(text, times, runs):
    calls = []

    def repeat(text, times):
        calls.append(text)
        return text * times

    cached = remembered(repeat, calls=4, characters=40)

    assert [cached(text, times), cached(text, times)] == [text * times] * 2
    assert len(calls) == runs


def test_equal_values_that_are_written_differently_stay_apart():
    written = remembered(repr, calls=4, characters=40)

    assert [written(1), written(True), written(1.0)] == ["1", "True", "1.0"]
