import pytest

from bench.cli import main
from bench.table import Figure, Line, Target, markdown

OURS = Figure("A preview", [*range(1, 20), 1000])
THEIRS = Figure("erb", [420])


def test_a_line_shows_median_95th_percentile_ratio_and_result():
    table = markdown([Line(OURS, THEIRS, Target("faster by", 30))]).splitlines()

    assert (
        table[2] == "| A preview | 10.5 ms | 19 ms | erb | 420 ms |  | 40× | faster by 30× | met |"
    )
    assert {row.count("|") for row in table} == {10}


@pytest.mark.parametrize(
    ("target", "result"),
    [
        (Target("faster by", 41), "**missed**"),
        (Target("at most", 0.03), "met"),
        (Target("at most", 0.03, "p95"), "**missed**"),
        (Target("at least", 0.03), "**missed**"),
        (None, ""),
    ],
)
def test_a_target_is_met_only_on_its_own_side_of_the_ratio(target, result):
    assert Line(OURS, THEIRS, target).result == result


def test_an_unknown_row_is_refused_with_the_names_of_the_rows(capsys):
    with pytest.raises(SystemExit):
        main(["previews"])

    assert "The rows are: preview, plans" in capsys.readouterr().err
