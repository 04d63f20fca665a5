"""The options of qsub."""

import re

from slipway.schedulers.arguments.options import (
    BadValue,
    CommandOption,
    OptionTable,
    matching,
    single_dashed,
)
from slipway.schedulers.pbs.resource_list import read_resource_list

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_.+-]+")
_LONGEST_NAME = 230


def plain_name(text: str) -> str:
    return _NOT_IN_A_NAME.sub("-", text)[:_LONGEST_NAME]


def _job_name(text: str) -> str:
    text = text.lstrip()  # `-N name` in one item, as apps in daily use write it
    if text != plain_name(text):
        raise BadValue(
            f"is no job name: PBS takes up to {_LONGEST_NAME} letters, digits and _ . + -, "
            "with no space or slash",
            f"Write: {plain_name(text)}",
        )
    return text


def _priority(text: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,4}", text.strip(), re.ASCII) or not -1024 <= int(text) <= 1023:
        raise BadValue("is no priority", "Write a whole number from -1024 to 1023.")
    return int(text)


COMMON = [
    *single_dashed("f h I V X z", takes="nothing"),
    *single_dashed("a A c C k M P q u"),
    *single_dashed("e o S v", free_text=True),
    CommandOption(("-l",), read=read_resource_list, repeats=True),
    CommandOption(("-W",), repeats=True),
    CommandOption(("-p",), read=_priority, may_be_empty=False),
    CommandOption(("-r",), read=matching("[yn]", "is neither y nor n", "Write y or n.")),
    CommandOption(("-j",), read=matching("oe|eo|n", "joins no streams", "Write oe, eo or n.")),
    CommandOption(
        ("-m",),
        read=matching("[abefjp]+|n", "names no mail events", "Write n, or any of a, b and e."),
    ),
]

QSUB = OptionTable(
    "qsub",
    "getopt",
    [
        *COMMON,
        *single_dashed("G", takes="nothing"),
        *single_dashed("R"),
        CommandOption(("-N",), read=_job_name, may_be_empty=False),
        CommandOption(
            ("-J",),
            read=matching(r"\d+-\d+(:\d+)?(%\d+)?", "is no range", "Write FIRST-LAST, as in 1-4."),
        ),
    ],
)
