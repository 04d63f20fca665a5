"""requirements.txt is the lock of pyproject.toml. After changing either, run `make lock`."""

import tomllib
from importlib.metadata import requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.docs.manual import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LINES = [line.strip() for line in (ROOT / "requirements.txt").read_text().splitlines()]
PINS = [Requirement(line) for line in LINES if line and not line.startswith("#")]


def applies(requirement, extras=()):
    marker = requirement.marker
    return not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras))


def needed():
    """The declared dependencies and all that they need on this machine."""
    found, waiting = set(), list(map(Requirement, PROJECT["dependencies"]))
    while waiting:
        if (requirement := waiting.pop()) not in found:
            found.add(requirement)
            theirs = map(Requirement, requires(requirement.name) or ())
            waiting += (each for each in theirs if applies(each, requirement.extras))
    return found


def test_it_pins_what_the_package_needs_and_nothing_else():
    pinned = {canonicalize_name(pin.name) for pin in PINS if applies(pin)}
    assert pinned == {canonicalize_name(each.name) for each in needed()}


def test_each_pin_is_one_version_that_the_package_allows():
    versions = {}
    for pin in PINS:
        [exact] = pin.specifier
        assert exact.operator == "=="
        versions[canonicalize_name(pin.name)] = exact.version

    for declared in map(Requirement, PROJECT["dependencies"]):
        assert versions[canonicalize_name(declared.name)] in declared.specifier
