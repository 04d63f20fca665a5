"""Evaluating expressions with HTCondor's own library, which is an optional extra."""

import os
import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

INSTALL = "Have an admin install it: pip install 'slipway[htcondor]'"


@cache
def library() -> ModuleType | None:
    """None where it is not installed. Cached, since Python does not remember a failed import."""
    had_configuration = "CONDOR_CONFIG" in os.environ
    try:
        import_module("htcondor2")  # it adds stringListMember, countMatches and others
        return import_module("classad2")
    except ImportError:
        return None
    finally:
        if not had_configuration:
            os.environ.pop("CONDOR_CONFIG", None)  # the import sets it, for our commands too


def is_malformed(expression: str) -> bool:
    """False where the library is missing."""
    if (classad := library()) is None:
        return False
    try:
        _parse(classad, expression)
    except (classad.ClassAdException, ValueError):
        return True
    return False


def evaluate(expression: str, attributes: Mapping[str, str]) -> str | None:
    """The value as HTCondor writes it: `true`, `undefined`, `"text"`. None if nothing can tell."""
    if (classad := library()) is None:
        return None
    try:
        ad = classad.ClassAd({name: _parse(classad, text) for name, text in attributes.items()})
        answer = _parse(classad, expression).simplify(ad)
    except (classad.ClassAdException, ValueError):
        return None
    return " ".join(map(str.strip, str(answer).strip().splitlines()))


def _parse(classad: ModuleType, expression: str) -> Any:
    # In submit descriptions and condor_status, a backslash escapes nothing but a quote.
    return classad.ExprTree(re.sub(r'\\(?!"(?!\s*\Z))', r"\\\\", expression))
