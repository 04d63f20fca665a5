"""A job as the `script` keys of a submit file describe it, and the words of its command."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from slipway.model.diagnostics import NOWHERE, Origin
from slipway.model.session_files import LOG


@dataclass(frozen=True, slots=True)
class Word:
    """One argument of a command."""

    text: str
    origin: Origin = NOWHERE


@dataclass(frozen=True, slots=True)
class Resources:
    """`script.resources`: hardware in no scheduler's language."""

    nodes: int | None = None
    cores: int | None = None  # on each node, as are memory and GPUs
    memory_mb: int | None = None
    gpus: int | None = None
    gpu_type: str | None = None
    features: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Job:
    session_id: str
    folder: str  # the session folder
    script_path: str  # the job script, staged in that folder
    user: str
    groups: tuple[str, ...] = ()  # the user's, the primary one first; none where they are not known

    args: tuple[str, ...] | None = None
    submit_as_hold: bool | None = None
    rerunnable: bool | None = None
    job_environment: Mapping[str, str] | None = None
    workdir: str | None = None
    email: tuple[str, ...] | None = None
    email_on_started: bool | None = None
    email_on_terminated: bool | None = None
    job_name: str | None = None
    shell_path: str | None = None
    input_path: str | None = None
    output_path: str | None = None
    error_path: str | None = None
    reservation_id: str | None = None
    queue_name: str | None = None
    priority: int | None = None
    start_time: int | None = None  # Unix time
    wall_time: int | None = None  # seconds
    accounting_id: str | None = None
    job_array_request: str | None = None
    qos: str | None = None
    gpus_per_node: int | None = None
    cores: int | None = None
    copy_environment: bool | None = None
    native: tuple[Word, ...] | Mapping[str, Any] | None = None  # a mapping holds plain YAML values
    resources: Resources | None = None

    typed: Mapping[str, str] = field(default_factory=dict)  # by field: the user's own text
    # By dotted path under `script`: "wall_time", "resources.gpus", "native.resources.nodes".
    origins: Mapping[str, Origin] = field(default_factory=dict)

    @property
    def log_path(self) -> str:
        """The log that the session's card shows."""
        return f"{self.folder}/{LOG}"

    def origin(self, path: str) -> Origin:
        return self.origins.get(path, NOWHERE)


def one_option_to_a_line(words: Iterable[Word]) -> list[list[Word]]:
    """A command as the terminal and the pages lay it out."""
    lines: list[list[Word]] = []
    for word in words:
        if lines and _is_value_of(lines[-1], word):
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _is_value_of(line: list[Word], word: Word) -> bool:
    option = line[0]
    is_open = len(line) == 1 and option.text.startswith("-") and "=" not in option.text
    reasons = {option.origin.added_because, word.origin.added_because}
    # Slipway may add to an app's value; a word that it adds after an app's flag is no value.
    is_foreign = len(reasons) > 1 and word.origin.file is None and option.origin != NOWHERE
    return is_open and not word.text.startswith("-") and not is_foreign
