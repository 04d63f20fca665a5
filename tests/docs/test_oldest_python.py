"""Debian 12 has Python 3.11.2, and the tests may run on a later one."""

import re

from tests.docs.manual import sources

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)[*+?]\+")


def test_no_pattern_repeats_a_group_possessively():
    """That Python gives wrong matches for `(?:...)*+`. Write `(?>(?:...)*)`, which is the same."""
    paths = [path for name in ("slipway", "apps_catalog", "portal") for path in sources(name)]
    python = [path for path in paths if path.suffix == ".py"]

    assert python
    assert [path for path in python if POSSESSIVE_GROUP.search(path.read_text())] == []
