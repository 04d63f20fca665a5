"""The long listings of qstat, qmgr and Torque's pbsnodes: a heading, then `name = value` lines."""

from collections import Counter


def read_listing(text: str, heading: str = "") -> dict[str, dict[str, str]]:
    """Attributes by the name after each `heading`."""
    entries: list[tuple[str, dict[str, str]]] = []
    # A long value goes on after a tab.
    for line in text.replace("\r\n", "\n").replace("\n\t", "").split("\n"):
        name, equals, value = line.partition(" = ")
        if line.startswith(" "):
            if entries and equals:
                entries[-1][1].setdefault(name.strip(), value.strip())
        elif line.strip() and line.startswith(heading):
            entries.append((line.removeprefix(heading).strip(), {}))
    # A line break in one job's value can imitate another job's heading. Believe neither.
    times = Counter(name for name, _ in entries)
    return {name: attributes for name, attributes in entries if times[name] == 1}
