"""What qsub takes, in Son of Grid Engine 8.1 and in Altair's and Open Cluster Scheduler."""

import re
from collections.abc import Iterator
from itertools import islice

from slipway.model.job import Word
from slipway.schedulers.arguments.options import (
    Argument,
    BadValue,
    OptionTable,
    matching,
    single_dashed,
    whole_number,
)
from slipway.schedulers.sge.values import read_parallel, read_resource_list

_NOT_IN_A_NAME = re.compile(r"[\n\t\r/:@\\*?]")
_VALUE_COUNTS = {"-pe": 2, "-clears": 2, "-adds": 3, "-mods": 3}
_BINDING_KINDS = ("env", "pe", "set")


def plain_name(text: str) -> str:
    name = _NOT_IN_A_NAME.sub("-", text)
    return f"job-{name}" if name[:1].isdigit() else name


def _job_name(text: str) -> str:
    if text != plain_name(text):
        cause = "is no job name: it may not start with a digit, or hold / : @ \\ * ?"
        raise BadValue(cause, f"Write: {plain_name(text)}")
    return text


def _priority(text: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,4}", text, re.ASCII) or not -1023 <= int(text) <= 1024:
        raise BadValue("is no priority", "Write a whole number from -1023 to 1024.")
    return int(text)


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("y", "yes", "n", "no"):
        raise BadValue("is neither yes nor no", "Write y or n.")
    return text[0] in "yY"


class _Qsub(OptionTable):
    """A few of its options take several words."""

    def _read(self, word: Word, rest: Iterator[Word]) -> Iterator[Argument]:
        if word.text not in _VALUE_COUNTS and word.text != "-binding":
            yield from super()._read(word, rest)
            return
        option, values = self.options[word.text], list(islice(rest, 1))
        first = values[0].text if values else ""
        joined = len(first.split()) > 1
        if not joined:
            values += islice(rest, _VALUE_COUNTS.get(word.text, 1 + (first in _BINDING_KINDS)) - 1)
        words, text = (word, *values), " ".join(each.text for each in values)
        try:
            if joined:
                items = ", ".join(f'"{part}"' for part in first.split())
                raise BadValue("has its values in one item", f"Make each an item: {items}")
            yield Argument(words, word.text, option, text, option.read(text))
        except BadValue as fault:
            yield Argument(words, word.text, option, text, fault=fault)


_MAIL = matching("[beasn, ]+", "names no mail events", "Write n, or any of b, e, a and s.")
_MOMENT = matching(r"\d{8}(\d\d){0,2}(\.\d\d)?", "is no date", "Write [[CC]YY]MMDDhhmm[.SS].")
_TASKS = matching(r"0*[1-9][\d,:-]*", "is no range of tasks", "Write FIRST-LAST, from 1: 1-4.")

QSUB = _Qsub(
    "qsub",
    "words",
    [
        *single_dashed("clear cwd h hard help notify soft terse V verify", takes="nothing"),
        *single_dashed("b he j now pty r R shell tcon", read=_yes_or_no, may_be_empty=False),
        *single_dashed("A C S wd", free_text=True),
        *single_dashed("e i o", free_text=True, may_be_empty=False),
        *single_dashed("ar", may_be_empty=False),
        *single_dashed("ac dc sc v xd xdv", free_text=True, repeats=True),
        *single_dashed(
            "@ adds clearp clears hold_jid hold_jid_ad jsv mods rou scope", repeats=True
        ),
        *single_dashed("M masterq q", repeats=True, may_be_empty=False),
        *single_dashed("binding c ckpt display jc mbind ot P par si sync umask w"),
        *single_dashed("l masterl", read=read_resource_list, repeats=True),
        *single_dashed("js tc", read=whole_number),
        *single_dashed("a dl", read=_MOMENT),
        *single_dashed("m", read=_MAIL, repeats=True, may_be_empty=False),
        *single_dashed("N", read=_job_name, may_be_empty=False, free_text=True),
        *single_dashed("p", read=_priority, may_be_empty=False),
        *single_dashed("pe", read=read_parallel, may_be_empty=False),
        *single_dashed("t", read=_TASKS),
    ],
)
