"""ClassAd expressions as text: the attributes they name, and how a slot alone would read them."""

import re
from collections.abc import Iterator, Mapping

LONGEST = 20_000  # characters, once the job's attributes are filled in
_TOKEN = re.compile(
    r"""
    "(?>(?:\\.|[^"\\])*)"?
    | \d[\w.]*+
    | (?:(?P<scope>(?i:my|target))\s*+\.\s*+)?
      (?: '(?P<quoted>[^']*+)' | (?P<name>[A-Za-z_]\w*+)(?P<call>\s*+\()? )
    | =[?!]= | [=!<>]= | (?P<assignment>=)
    """,
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_WORDS = {"true", "false", "undefined", "error", "is", "isnt"}
_PLAIN = re.compile(r'-?\d+(\.\d+)?|"[^"\\]*"|true|false', re.ASCII | re.IGNORECASE)


def quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def is_plain_value(expression: str) -> bool:
    return _PLAIN.fullmatch(expression.strip()) is not None


def _attribute(token: re.Match[str]) -> str | None:
    name = token["quoted"] or token["name"]
    return None if not name or token["call"] or name.lower() in _WORDS else name


def references(expression: str) -> Iterator[tuple[str, str]]:
    """Each attribute, after its scope: "my", "target" or ""."""
    for token in _TOKEN.finditer(expression):
        if name := _attribute(token):
            yield (token["scope"] or "").lower(), name


def single_quoted(expression: str) -> list[str]:
    """What stands in single quotes with no scope, and so was likely meant as text."""
    tokens = _TOKEN.finditer(expression)
    return [each["quoted"] for each in tokens if each["quoted"] is not None and not each["scope"]]


def is_a_program(expression: str) -> bool:
    """With attributes of its own or `eval`, a short expression can take any time and memory."""
    return any(
        token["assignment"] or (token["call"] and token["name"].lower().startswith("eval"))
        for token in _TOKEN.finditer(expression)
    )


def for_a_slot(expression: str, job: Mapping[str, str], depth: int = 8) -> str | None:
    """The same for `condor_status`, which knows neither a job nor TARGET.

    `job` holds the job's attributes by their names in lower case. A name without a scope is the
    job's if the job has it. None where the job's attributes go round in a circle or grow too long.
    """
    parts, position, length = [], 0, len(expression)
    for token in _TOKEN.finditer(expression):
        if (name := _attribute(token)) is None:
            continue
        scope = (token["scope"] or "").lower()
        if scope != "target" and name.lower() in job:
            inner = for_a_slot(job[name.lower()], job, depth - 1) if depth else None
            if inner is None or (length := length + len(inner)) > LONGEST:
                return None
            text = inner if is_plain_value(inner) else f"({inner})"
        elif scope == "my":
            return None  # one of those that HTCondor gives each job, such as Owner
        else:
            text = name if token["name"] else f"'{name}'"
        parts += [expression[position : token.start()], text]
        position = token.end()
    return "".join([*parts, expression[position:]]) if length <= LONGEST else None
