"""The value of bsub's -R, such as `select[avx] rusage[mem=4GB] span[hosts=1]`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from slipway.model.diagnostics import nearest
from slipway.schedulers.arguments.options import BadValue
from slipway.schedulers.lsf.values import read_size

_SECTIONS = ("select", "order", "rusage", "span", "same", "cu", "affinity")
_TOKEN = re.compile(r"&&|\|\||\w+|.", re.DOTALL)
_TEST = re.compile(r"""(!?)\s*([A-Za-z_]\w*)(?:\s*(==|!=|>=|<=|=|>|<)\s*['"]?([\w.-]+)['"]?)?""")
_CLOSERS = {"[": "]", "(": ")", "{": "}"}


@dataclass(frozen=True, slots=True)
class ResourceTest:
    """`avx`, `!avx` or `model == Gold`."""

    name: str
    relation: str = ""  # "" or "!" where it has no value
    value: str = ""

    def __str__(self) -> str:
        return (
            f"{self.name}{self.relation}{self.value}" if self.value else self.relation + self.name
        )


Choice = tuple[ResourceTest, ...]  # any of them will do


@dataclass(frozen=True, slots=True)
class Requirement:
    select: tuple[Choice, ...] = ()  # all must hold; what is more intricate is left out
    rusage: Mapping[str, str] = field(default_factory=dict)
    span: Mapping[str, str] = field(default_factory=dict)
    is_compound: bool = False  # as in 2*{...} + 4*{...}, whose parts are not read


def read_requirement(text: str) -> Requirement:
    _check_brackets(text)
    if "{" in text:
        return Requirement(is_compound=True)
    sections = list(_sections(text.strip().strip('"')))

    def pairs(section: str) -> dict[str, str]:
        # Of rusage's alternatives, LSF tries the first one first.
        bodies = (body.partition("||")[0] for name, body in sections if name == section)
        items = (item.partition("=") for body in bodies for item in re.split("[:,]", body))
        return {key.strip(): value.strip() for key, _, value in items if key.strip()}

    select = (choice for name, body in sections if name == "select" for choice in _choices(body))
    requirement = Requirement(tuple(select), pairs("rusage"), pairs("span"))
    _check_values(requirement)
    if unknown := next((name for name, _ in sections if name not in _SECTIONS), None):
        fix = f"Write {nearest(unknown, _SECTIONS) or 'one of ' + ', '.join(_SECTIONS)}."
        raise BadValue(f"has the unknown section {unknown}", fix, "warning", requirement)
    return requirement


def reserved_memory(requirement: Requirement) -> tuple[str, str]:
    """The size under rusage, and what it is for: task, host, job, or "" for the site's way."""
    size, _, per = requirement.rusage.get("mem", "").partition("/")
    return ("", "") if size.startswith("(") else (size, per)  # (4 2) changes as the job runs


def _check_brackets(text: str) -> None:
    expected: list[str] = []
    for letter in text:
        if letter in _CLOSERS:
            expected.append(_CLOSERS[letter])
        elif letter in _CLOSERS.values() and (not expected or expected.pop() != letter):
            raise BadValue(f"has a {letter} that closes nothing", "Pair up the brackets.")
    if expected:
        raise BadValue(f"lacks a closing {expected[-1]}", "Pair up the brackets.")


def _check_values(requirement: Requirement) -> None:
    size, _ = reserved_memory(requirement)
    if size or requirement.rusage.get("mem") == "":
        try:
            read_size(size)
        except BadValue as fault:
            raise BadValue("has no size after mem=", fault.fix) from None
    for key, value in requirement.span.items():
        if key in ("hosts", "ptile") and not value:
            raise BadValue(f"has no number after {key}=", f"Write one, as in span[{key}=1].")
        if key == "hosts" and value not in ("1", "-1"):
            fix = "For several hosts, give the tasks on each: span[ptile=N]."
            raise BadValue("asks for a number of hosts other than 1", fix, "warning", requirement)


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Text outside any section is a selection."""
    outside: list[str] = []
    inside: list[str] = []
    name, depth = "", 0
    for token in _TOKEN.findall(text):
        depth += (token == "[") - (token == "]")
        if token == "[" and depth == 1:
            while outside and outside[-1].isspace():
                outside.pop()
            name, inside = outside.pop() if outside else "", []
        elif token == "]" and depth == 0:
            yield name, "".join(inside)
        else:
            (inside if depth else outside).append(token)
    yield "select", "".join(outside)


def _split(text: str, operator: str) -> list[str]:
    """At each `operator` outside parentheses."""
    parts: list[list[str]] = [[]]
    depth = 0
    for token in _TOKEN.findall(text):
        depth += (token == "(") - (token == ")")
        if token == operator and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return ["".join(part).strip() for part in parts]


def _choices(text: str) -> Iterator[Choice]:
    for clause in [text] if len(_split(text, "||")) > 1 else _split(text, "&&"):
        if re.search(r"!\s*\(|\w\s*\(", clause):
            continue  # a negated group, or a function such as defined()
        tests = [_TEST.fullmatch(each.strip("() \t")) for each in clause.split("||")]
        if all(tests) and not any(each and each[1] and each[3] for each in tests):
            yield tuple(
                ResourceTest(each[2], each[3] or each[1], each[4] or "") for each in tests if each
            )
