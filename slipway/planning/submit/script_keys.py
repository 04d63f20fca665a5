"""The `script` section of a submit file, read into a Job's keys as OOD reads it."""

from collections.abc import Mapping
from typing import Any

from slipway.model.app import language_of
from slipway.model.diagnostics import Diagnostic, Origin, found_at
from slipway.model.form import Field
from slipway.model.job import Word
from slipway.planning.form.fields import as_number, is_on
from slipway.planning.problems import Problems
from slipway.planning.review.rules.submit import no_time, not_a_number, not_true_or_false
from slipway.planning.submit.resources import read_resources
from slipway.render.yaml import erb_text
from slipway.render.yaml.document import Node
from slipway.render.yaml.rules import ignored_key, retyped_value
from slipway.render.yaml.scalars import as_whole_number
from slipway.render.yaml.source_map import SourceMap

_TEXTS = (
    *("workdir", "job_name", "shell_path", "input_path", "output_path", "error_path"),
    *("reservation_id", "queue_name", "accounting_id", "job_array_request", "qos"),
)
_NUMBERS = ("priority", "start_time", "wall_time", "gpus_per_node", "cores")
_SWITCHES = (
    *("submit_as_hold", "rerunnable", "copy_environment"),
    *("email_on_started", "email_on_terminated"),
)
SCRIPT_KEYS = (
    *_TEXTS,
    *_NUMBERS,
    *_SWITCHES,
    *("args", "email", "job_environment", "native", "resources"),
)
_ONE_BY_ONE = "Write each of its items on a line of its own, or quote it if it is one text."
_CURES = {
    **dict.fromkeys(("partition", "queue"), "Write: queue_name"),
    **dict.fromkeys(("account", "project"), "Write: accounting_id"),
    **dict.fromkeys(("time", "hours"), "Write wall_time, in seconds."),
    **dict.fromkeys(("nodes", "memory", "mem", "gpus"), "Put it under `resources`."),
    **dict.fromkeys(("template", "set_host", "conn_params"), "Put it under `batch_connect`."),
    **dict.fromkeys(("batch_connect", "cluster"), "Move it to the margin, beside `script`."),
    **dict.fromkeys(("env", "environment"), "Write: job_environment"),
    "name": "Write: job_name",
    "reservation": "Write: reservation_id",
}


class ScriptKeys:
    """`values` has the keys that are set, each with the name and type that it has in `Job`."""

    def __init__(self, script: Node, typed_by_user: Mapping[str, Field]) -> None:
        self._typed_by_user = typed_by_user
        self._refusals: list[Diagnostic] = []
        self._findings = list(ignored_key.find(script, SCRIPT_KEYS, "`script`", _CURES))
        self.origins: dict[str, Origin] = {}
        self.values: dict[str, Any] = {}
        for key, node in script.entries.items():
            # In Jinja a blank field gives a blank value, which there means "not set".
            if key in SCRIPT_KEYS and not (node.value == "" and _is_jinja(node)):
                self._note_origins(key, node)
                if (value := self._read(key, node)) is not None:
                    self.values[key] = value
        self.problems = Problems(tuple(self._refusals), tuple(self._findings))

    def _read(self, key: str, node: Node) -> Any:
        if node.value is None:
            return self._text(key, node) or None if key in _TEXTS else None
        if key in _TEXTS:
            return self._text(key, node)
        if key in _NUMBERS:
            return self._number(key, node)
        if key in _SWITCHES:
            if _is_jinja(node):
                return is_on(node)
            self._findings += not_true_or_false.find(key, node)
            return node.value is not False
        if key == "job_environment":
            return self._environment(node)
        if key == "native":
            return self._native(node)
        if key == "resources":
            return read_resources(node, self._refusals, self._findings)
        return tuple(self._text(key, item) for item in node.items)

    def _note_origins(self, path: str, node: Node) -> None:
        self.origins[path] = node.origin
        for key, inner in node.entries.items():
            self._note_origins(f"{path}.{key}", inner)

    def _text(self, key: str, node: Node) -> str:
        if not node.is_scalar:
            message = f"{key} needs text here, and YAML reads this as {node.text[:80]}."
            is_list = isinstance(node.value, list)
            self._refuse(node, message, _ONE_BY_ONE if is_list else "Put it in quotes.")
        elif "\0" in node.written:
            self._refuse(node, f"{key} holds a NUL character.", "Remove it.")
        elif retyped_value.is_retyped(node):
            if _is_jinja(node):
                return node.written if node.value is not None else ""
            self._report_retyped(node)
        return node.text

    def _report_retyped(self, node: Node) -> None:
        for name in node.origin.fields:
            field = self._typed_by_user.get(name)
            typed = field.value.strip() if field else ""
            if field and typed and typed in node.written and isinstance(node.where, SourceMap):
                self._refusals.append(erb_text.refusal(field, node.where, node.start).diagnostic)
                return
        if node.value is not None:
            self._findings.append(retyped_value.finding(node))

    def _number(self, key: str, node: Node) -> int:
        number = as_whole_number(node.value)
        if as_number(node.text) is None:
            self._findings.append(not_a_number.finding(key, node, number))
        elif key == "wall_time" and not number and node.origin.fields:
            self._findings.append(no_time.finding(node))
        return number

    def _environment(self, node: Node) -> dict[str, str] | None:
        if not isinstance(node.value, dict):
            self._refuse(node, "job_environment must be a mapping.", "Write NAME: value lines.")
            return None
        return {name: self._text(name, item) for name, item in node.value.items()}

    def _native(self, node: Node) -> tuple[Word, ...] | dict[str, Any] | None:
        if isinstance(node.value, list):
            return tuple(Word(self._text("native", item), item.origin) for item in node.value)
        if isinstance(node.value, dict):
            return {key: self._native_value(item) for key, item in node.value.items()}
        message = "native must be a list, or on Torque and HTCondor a mapping."
        self._refuse(node, message, 'Write each argument on its own line, as - "ARGUMENT".')
        return None

    def _native_value(self, node: Node) -> Any:
        if isinstance(node.value, dict):
            return {key: self._native_value(item) for key, item in node.value.items()}
        if isinstance(node.value, list):
            return [self._native_value(item) for item in node.value]
        if isinstance(node.value, bool) and node.written.lower() == node.text:
            return node.value
        text = self._text("native", node)
        return node.value if text == node.text else text

    def _refuse(self, node: Node, message: str, fix: str) -> None:
        self._refusals.append(found_at(node.origin, "wrong-shape", "error", message, fix))


def plain_native(native: tuple[Word, ...] | Mapping[str, Any] | None) -> object:
    """`native` as JSON holds it."""
    return [word.text for word in native] if isinstance(native, tuple) else native


def _is_jinja(node: Node) -> bool:
    return isinstance(node.where, SourceMap) and language_of(node.where.file) == "jinja"
