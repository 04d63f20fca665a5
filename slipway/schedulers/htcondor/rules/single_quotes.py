from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Replacement
from slipway.model.rule import Rule
from slipway.schedulers.htcondor.asked import Asked
from slipway.schedulers.htcondor.expressions import quoted, single_quoted
from slipway.schedulers.htcondor.rules import describing
from slipway.schedulers.htcondor.slot_pool import SlotPool

RULE = Rule(
    name="single-quotes",
    why="In a ClassAd expression, single quotes enclose the name of an attribute. No slot has "
    "one of that name, so the comparison is never true and the job waits for ever.",
    bad=describing("requirements", "GPU_NAME == 'Tesla S2050'"),
    good=describing("requirements", 'GPU_NAME == "Tesla S2050"'),
    adapter="htcondor",
)


def find(asked: Asked, pool: SlotPool | None) -> Iterator[Diagnostic]:
    for line in asked.expressions:
        for text in dict.fromkeys(single_quoted(line.value)):
            if text.lower() in asked.attributes or (pool and pool.advertises(text)):
                continue
            message = (
                f"'{text}' is in single quotes, so {line.key} reads it as the name of an "
                "attribute, and it never matches."
            )
            fix = f"Use double quotes: {quoted(text)}"
            yield RULE.at(
                line.origin, "warning", message, fix, Replacement(f"'{text}'", quoted(text))
            )
