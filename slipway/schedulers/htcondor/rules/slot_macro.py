import re
from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Replacement
from slipway.model.rule import Rule
from slipway.schedulers.htcondor.asked import Asked
from slipway.schedulers.htcondor.rules import describing

RULE = Rule(
    name="slot-macro",
    why="`$$([TARGET.NAME])` and `$$(NAME)` are filled in from the slot that the job is matched "
    "to. With one dollar, a macro is filled in at submission, when there is no slot: it reaches "
    "the job as it is written, or as nothing.",
    bad=describing("environment", "CUDA_VISIBLE_DEVICES=$([TARGET.GPU_DEVICE])"),
    good=describing("environment", "CUDA_VISIBLE_DEVICES=$$([TARGET.GPU_DEVICE])"),
    adapter="htcondor",
)

_AT_SUBMISSION = re.compile(r"(?<!\$)\$\((?:\[([^][]*+)\]|([\w.]++))\)")
_KNOWN_AT_SUBMISSION = re.compile(
    r"dollar|cluster(id)?|process|procid|jobid|node|item(index)?|step|row|submit_(file|time)"
    r"|year|month|day|arch|opsys\w*|is(linux|windows)|spool|condor(version|platform|scratchdir)"
    r"|my\..*",
    re.IGNORECASE,
)


def find(asked: Asked) -> Iterator[Diagnostic]:
    for line in asked.written:
        for found in _AT_SUBMISSION.finditer(line.value):
            written, expression, name = found[0], found[1], found[2]
            if expression is not None:
                outcome, meant = "reaches the job as this very text", f"${written}"
            elif name.lower() in asked.description.lines or _KNOWN_AT_SUBMISSION.fullmatch(name):
                continue
            else:
                outcome, meant = "becomes nothing", _bracketed(name)
            message = f"{written} has one dollar, so no slot fills it in and it {outcome}."
            cure = Replacement(written, meant)
            yield RULE.at(line.origin, "warning", message, f"Write: {meant}", cure)
    for macro, line in asked.macros.items():
        if macro.attribute and "." in macro.attribute:
            meant = _bracketed(macro.attribute)
            message = f"{macro.written} lacks its brackets, so HTCondor holds the job."
            cure = Replacement(macro.written, meant)
            yield RULE.at(line.origin, "error", message, f"Write: {meant}", cure)


def _bracketed(name: str) -> str:
    return f"$$([{name if '.' in name else f'TARGET.{name}'}])"
