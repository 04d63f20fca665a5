"""The two forms in which Grid Engine's programs answer."""

import re
from xml.etree import ElementTree

from slipway.model.command import CommandError

# qstat copies these from jobs' variables, although XML forbids them.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_xml(text: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(_CONTROL.sub("", text).lstrip())
    except ElementTree.ParseError as error:
        raise CommandError(f"The answer of qstat is cut off or damaged: {error}.") from None


def read_records(text: str, first_key: str) -> list[dict[str, str]]:
    """The `name value` lines of qconf and qacct. Each `first_key` starts a record."""
    records: list[dict[str, str]] = []
    for line in text.replace("\\\n", " ").splitlines():
        key, _, value = line.strip().partition(" ")
        if key == first_key:
            records.append({})
        if records:
            records[-1][key] = value.strip()
    return records
