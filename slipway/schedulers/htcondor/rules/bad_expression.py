import re
from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.arguments.amounts import read_megabytes
from slipway.schedulers.arguments.rules import pasted_punctuation
from slipway.schedulers.arguments.rules.empty_argument import blaming_fields
from slipway.schedulers.htcondor.asked import Asked
from slipway.schedulers.htcondor.description import SubmitLine
from slipway.schedulers.htcondor.evaluation import INSTALL, is_malformed, library
from slipway.schedulers.htcondor.expressions import is_plain_value, quoted
from slipway.schedulers.htcondor.macros import has_macro
from slipway.schedulers.htcondor.rules import describing

RULE = Rule(
    name="bad-expression",
    why="`requirements`, `rank`, the `request_` keys and each `+Attribute` are ClassAd "
    "expressions, and `condor_submit` refuses one that it cannot parse. Text in one needs "
    "double quotes of its own, inside YAML's.",
    bad=describing("+Project", "deep sea"),
    good=describing("+Project", '"deep sea"'),
    adapter="htcondor",
)

_TEXTS = re.compile(r'"(?>(?:\\.|[^"\\])*)"?')


def find(asked: Asked) -> Iterator[Diagnostic]:
    for line in asked.written:
        if line not in asked.expressions:
            is_free_text = line.name == "batch_name" or line.origin.fields
            pasted = pasted_punctuation.in_text(line.value, line.origin, "warning")
            yield from [pasted] if pasted and not is_free_text else []
        elif not _TEXTS.sub("", line.value).isascii() and (
            pasted := pasted_punctuation.in_text(line.value, line.origin)
        ):
            yield pasted
        elif not is_plain_value(line.value) and not has_macro(line.value):
            yield from _parsed(line)


def _parsed(line: SubmitLine) -> Iterator[Diagnostic]:
    if line.name == "requirements" and library() is None:
        message = "requirements is not checked, since HTCondor's library is not installed."
        yield RULE.at(line.origin, "note", message, INSTALL)
    elif is_malformed(line.value):
        found = RULE.at(line.origin, "error", f"HTCondor cannot read {line}.", _cure(line))
        yield blaming_fields(found, line.origin.fields, blank=False)


def _cure(line: SubmitLine) -> str:
    if line.name in ("request_memory", "request_disk"):
        return f"Write a number and K, M, G or T, such as {read_megabytes(line.value) or 4096}M."
    if line.name.startswith("+"):
        return f"If it is text, keep quotes around it: '{quoted(line.value)}'"
    return "Compare with ==, join with && and ||, and put text in double quotes."
