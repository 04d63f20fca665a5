import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.job import Word
from slipway.schedulers.arguments import mistakes
from slipway.schedulers.lsf.bsub import BSUB
from slipway.schedulers.pbs.qsub import QSUB as PBS
from slipway.schedulers.sge.qsub import QSUB as GRID_ENGINE
from slipway.schedulers.slurm.sbatch import SBATCH
from slipway.schedulers.torque.qsub import QSUB as TORQUE

VALUES = st.sampled_from(["", "4", "4G", "gpu:1", "a -N", "“a”", "–N", "em=4G", " "])


@pytest.mark.parametrize("table", [SBATCH, PBS, TORQUE, GRID_ENGINE, BSUB])
@given(data=st.data())
def test_no_rule_would_speak_of_an_argument_that_is_passed_over(table, data):
    options = st.sampled_from(sorted(table.options))
    joined = st.tuples(options, st.sampled_from(["", "="]), VALUES).map("".join)
    texts = data.draw(st.lists(options | joined | VALUES, max_size=8))
    every_option = [text for option in table.options for text in (option, texts and texts[0])]

    for words in (texts, filter(None, every_option)):
        arguments = table.parse(map(Word, words)).arguments
        for sound in filter(mistakes._is_sound, arguments):
            assert not any(find(sound, None, table) for find in mistakes._ABOUT_ONE)
