"""A submit description, as lines that remember what made them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from slipway.model.diagnostics import Origin
from slipway.model.job import Job
from slipway.schedulers.arguments.words import origin_of
from slipway.schedulers.htcondor.macros import NOTHING, literal, without_macros_from

_KEY = re.compile(r"\+?[A-Za-z_][\w.]*", re.ASCII)
_STATEMENTS = {"queue", "include", "if", "elif", "else", "endif", "use", "warning", "iterate"}


@dataclass(frozen=True, slots=True)
class SubmitLine:
    key: str
    value: str
    origin: Origin

    @property
    def name(self) -> str:
        return name_of(self.key)

    @property
    def is_setting(self) -> bool:
        """Whether HTCondor reads it as KEY = VALUE and nothing else."""
        return _KEY.fullmatch(self.key) is not None and self.name not in _STATEMENTS

    def __str__(self) -> str:
        value = re.sub(r"[\n\r\0]+", " ", self.value).strip()
        # A backslash at the end would join the next line to this one.
        return f"{self.key} = {value}{NOTHING if value.endswith(chr(92)) else ''}"


def name_of(key: str) -> str:
    """Keys ignore case, and `MY.Name` is `+Name`."""
    return re.sub(r"^my\.", "+", key.lower())


class Description:
    """Each key appears once: a later value takes the place of an earlier one."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.lines: dict[str, SubmitLine] = {}

    def put(self, key: str, value: object, origin: Origin) -> None:
        self.lines.pop(name_of(key), None)
        self.lines[name_of(key)] = SubmitLine(key, _spelled(value), origin)

    def made_by(self, path: str, key: str, value: object) -> None:
        """Nothing for None. Macros in what a user typed stay text."""
        if value is not None:
            self.put(key, self.shielded(path, _spelled(value)), origin_of(self.job, path))

    def added(self, because: str, **settings: object) -> None:
        for key, value in settings.items():
            self.put(key, literal(_spelled(value)), Origin(added_because=because))

    def shielded(self, path: str, text: str) -> str:
        typed, fields = self.job.typed, origin_of(self.job, path).fields
        return without_macros_from(text, typed.values(), (typed[f] for f in fields if f in typed))

    def value(self, name: str) -> str | None:
        """None where it is absent or blank, which HTCondor treats alike."""
        return (self.lines[name].value.strip() or None) if name in self.lines else None

    def text(self, queue: str) -> str:
        settings = (_with_reason(line) for line in self.lines.values() if line.is_setting)
        return "\n".join([*settings, queue, ""])


def _with_reason(line: SubmitLine) -> str:
    """Puts a comment above the lines of Slipway's own that examples.yml leaves out."""
    is_marked = line.name in ("batch_name", "erase_output_and_error_on_restart")
    because = line.origin.added_because if is_marked else None
    return f"# {because}\n{line}" if because else str(line)


def _spelled(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def quoted_list(items: Iterable[str]) -> str:
    """The newer syntax of `arguments` and `environment`, in which any text stays one item."""
    return '"' + " ".join(map(_quoted, items)).replace('"', '""') + '"'


def _quoted(item: str) -> str:
    if item and not re.search(r"[\s']", item):
        return item
    return "'" + item.replace("'", "''") + "'"
