"""What bsub takes, in LSF 10.1."""

import re
from collections.abc import Iterator

from slipway.model.job import Word
from slipway.schedulers.arguments.options import Argument, OptionTable, single_dashed, whole_number
from slipway.schedulers.lsf import values
from slipway.schedulers.lsf.requirement import read_requirement

_ATTACHED = re.compile(r"-[nMWc]\d|-[RqPJG].")
INTERACTIVE = ("I", "Ip", "Is", "IS", "ISp", "ISs", "IX")


class _Bsub(OptionTable):
    """Its options are whole words, but a letter may have its value attached: -n4."""

    def _read(self, word: Word, rest: Iterator[Word]) -> Iterator[Argument]:
        if word.text not in self.options and _ATTACHED.match(word.text):
            yield self._argument(word, word.text[:2], word.text[2:], rest)
        else:
            yield from super()._read(word, rest)


BSUB = _Bsub(
    "bsub",
    "words",
    [
        *single_dashed("n nnodes", read=values.read_tasks, may_be_empty=False),
        *single_dashed("W We c", read=values.read_run_time, may_be_empty=False),
        *single_dashed("M v", read=values.read_size, may_be_empty=False),
        *single_dashed("R", read=read_requirement, repeats=True),
        *single_dashed("gpu", read=values.read_gpus),
        *single_dashed("sp", read=whole_number),
        *single_dashed("q", may_be_empty=False),
        *single_dashed("cwd E e eo Ep env i is J Jd o oo outdir", free_text=True),
        *single_dashed("a data f", repeats=True, free_text=True),
        *single_dashed(
            "alloc_flags app b C clusters cn_cu cn_mem core_isolation csm D datagrp eptl ext "
            "extsched F freq G g hostfile jobaff jsdl jsdl_strict jsm json k L ln_mem ln_slots Lp "
            "m mig network notify P p pack ptl Q rcacct rnc S s sla smt stage step_cgroup T t U u "
            "w wa wt yaml"
        ),
        *single_dashed(" ".join(INTERACTIVE), takes="nothing"),
        *single_dashed("ar B datachk H h hl K N Ne r rn ti tty ul V x XF Zs", takes="nothing"),
    ],
    exclusive=[("-n", "-nnodes")],
)
