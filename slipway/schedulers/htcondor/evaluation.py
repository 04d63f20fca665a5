"""Evaluating expressions with HTCondor's own library, which is an optional extra."""

import os
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from types import ModuleType

INSTALL = "Have an admin install it: pip install 'slipway[htcondor]'"


@cache
def library() -> ModuleType | None:
    had_configuration = "CONDOR_CONFIG" in os.environ
    try:
        import_module("htcondor2")  # it adds stringListMember, countMatches and others
        return import_module("classad2")
    except ImportError:
        return None
    finally:
        if not had_configuration:
            os.environ.pop("CONDOR_CONFIG", None)  # the import sets it, for our commands too


@lru_cache(maxsize=1024)
def is_malformed(expression: str) -> bool:
    """False where the library is missing."""
    return library() is not None and evaluate(expression, {}, only_parse=True) is None


def evaluate(expression: str, ad: Mapping[str, str], *, only_parse: bool = False) -> str | None:
    """The value as HTCondor writes it: `true`, `undefined`, `"text"`. None if nothing can tell."""
    if (classad := library()) is None:
        return None
    # Submit descriptions and condor_status use the older syntax, where a backslash is itself.
    lines = [f"{name} = {value}" for name, value in ad.items()]
    text = "\n".join([*lines, f"SlipwayAnswer = {' '.join(expression.splitlines())}", ""])
    try:
        parsed = classad.parseOne(text, classad.Parser.Old)
        if only_parse:
            return "" if "SlipwayAnswer" in parsed else None
        answer = classad.ExprTree("SlipwayAnswer").simplify(parsed)
        return " ".join(map(str.strip, str(answer).strip().splitlines()))
    except (classad.ClassAdException, ValueError):
        return None
