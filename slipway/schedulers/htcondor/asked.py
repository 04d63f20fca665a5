"""What a submit description asks of a slot, read into values."""

import re
from dataclasses import dataclass
from functools import cached_property

from slipway.model.request import Request
from slipway.schedulers.arguments.amounts import read_megabytes
from slipway.schedulers.htcondor.description import Description, SubmitLine
from slipway.schedulers.htcondor.expressions import for_a_slot, quoted
from slipway.schedulers.htcondor.macros import SlotMacro, has_macro, slot_macros

_EXPRESSIONS = {"requirements", "require_gpus", "rank", "request_cpus", "request_gpus"}
_POLICY = re.compile(r"(periodic|on_exit)_(remove|hold|release)")
_SIZE = re.compile(r"\d+(\.\d+)?\s*([kmgt]b?|b)?", re.IGNORECASE | re.ASCII)


@dataclass
class Asked:
    description: Description

    @cached_property
    def written(self) -> list[SubmitLine]:
        """The lines that are not Slipway's own."""
        lines = self.description.lines.values()
        return [line for line in lines if line.is_setting and not line.origin.added_because]

    @cached_property
    def expressions(self) -> list[SubmitLine]:
        """Those whose value is a ClassAd expression."""
        return [line for line in self.written if _is_expression(line)]

    @cached_property
    def macros(self) -> dict[SlotMacro, SubmitLine]:
        return {macro: line for line in self.written for macro in slot_macros(line.value)}

    def _whole(self, name: str) -> int | None:
        text = self.description.value(name) or ""
        return int(text) if re.fullmatch(r"\d{1,18}", text, re.ASCII) else None

    @cached_property
    def request(self) -> Request:
        resources = self.description.job.resources
        return Request(
            cores=self._whole("request_cpus"),
            memory_mb=read_megabytes(self.description.value("request_memory") or ""),
            gpus=self._whole("request_gpus"),
            gpu_type=resources.gpu_type if resources else None,
            features=resources.features if resources else (),
            seconds=self._whole("allowed_execute_duration"),
            account=self.description.value("accounting_group"),
        )

    @cached_property
    def attributes(self) -> dict[str, str]:
        """The job's own, by their names in lower case."""
        request, lines = self.request, self.description.lines
        known = {
            "owner": quoted(self.description.job.user),
            "requestcpus": request.cores or 1,
            "requestmemory": request.memory_mb,
            "requestgpus": request.gpus,
            "acctgroup": request.account and quoted(request.account),
        }
        custom = {name[1:]: line.value for name, line in lines.items() if name.startswith("+")}
        return {name: str(value) for name, value in known.items() if value is not None} | custom

    def on_a_slot(self, expression: str) -> str | None:
        """None where that depends on what only HTCondor knows."""
        text = for_a_slot(" ".join(expression.splitlines()).strip(), self.attributes)
        return None if text is None or has_macro(text) else text

    def source(self, macro: SlotMacro) -> str | None:
        """What fills it in. Without brackets, that is always the slot's attribute."""
        return macro.attribute if macro.expression is None else self.on_a_slot(macro.expression)

    @cached_property
    def constraint(self) -> str | None:
        """`requirements` and `require_gpus` together: "" if there are none, None if unknown."""
        requirements = self.description.value("requirements")
        parts = [self.on_a_slot(requirements)] if requirements else []
        if self.request.gpus and (of_gpus := self.description.value("require_gpus")):
            inner = self.on_a_slot(of_gpus)
            parts.append(inner and f"countMatches({inner}, AvailableGPUs) >= {self.request.gpus}")
        return None if None in parts else all_of([part for part in parts if part])


def all_of(expressions: list[str]) -> str:
    if len(expressions) == 1:
        return expressions[0]
    return " && ".join(f"({each})" for each in expressions)


def _is_expression(line: SubmitLine) -> bool:
    if line.name in ("request_memory", "request_disk"):
        return not _SIZE.fullmatch(line.value.strip())
    return line.name[0] == "+" or line.name in _EXPRESSIONS or bool(_POLICY.fullmatch(line.name))
