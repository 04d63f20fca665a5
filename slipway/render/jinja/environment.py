"""Jinja's sandbox, set up to report where each part of the output came from."""

import json
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from jinja2 import BaseLoader, StrictUndefined, Template, Undefined, filters, nodes, pass_context
from jinja2.exceptions import UndefinedError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import missing
from markupsafe import Markup

from slipway.render.jinja import traced
from slipway.render.jinja.instrument import Instrumenter
from slipway.render.jinja.traced import Part, Traced


@dataclass
class Record:
    """What one render has done so far."""

    values: Mapping[str, Any] = field(default_factory=dict)
    is_yaml: bool = False
    read: set[str] = field(default_factory=set)
    ran: set[int] = field(default_factory=set)
    line: int = 1  # of the statement that began last
    lines: list[Iterable[int]] = field(default_factory=list)


class UnknownName(UndefinedError):
    def __init__(self, message: str, name: str, owner: Any) -> None:
        super().__init__(message)
        self.name = name
        self.owner = None if owner is missing else owner


class _Strict(StrictUndefined):
    __slots__ = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self._undefined_exception is UndefinedError and self._undefined_name is not None:
            name, owner = str(self._undefined_name), self._undefined_obj
            self._undefined_exception = lambda text: UnknownName(text, name, owner)  # type: ignore[assignment]

    __repr__ = StrictUndefined._fail_with_undefined_error


class _RecordingContext(Context):
    environment: "Environment"

    def resolve_or_missing(self, key: str) -> Any:
        self.environment.record.read.add(key)
        return super().resolve_or_missing(key)


class Environment(SandboxedEnvironment):
    context_class = _RecordingContext

    def __init__(self, loader: BaseLoader, output_bytes: int, is_html: bool) -> None:
        super().__init__(
            loader=loader,
            undefined=_Strict,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            autoescape=is_html,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        )
        self.record = Record()
        self.concat = lambda texts: traced.join(texts, output_bytes)  # type: ignore[assignment,method-assign,misc]
        steps: dict[str, Callable[..., Any]] = {
            "_step": self._step,
            "_text": self._html_text if is_html else self._text,
            "_value": self._html_value if is_html else self._value,
        }
        # A filter that takes the context is never run ahead of time, at compilation.
        for name, step in steps.items():
            self.filters[name] = pass_context(lambda _, *args, step=step: step(*args))
        if not is_html:
            self.filters |= _SOURCE_FILTERS

    def build(
        self, source: str, path: str, *, is_entry: bool
    ) -> tuple[Template, list[Iterable[int]]]:
        """The template, and the lines of each of its numbered steps."""
        tree: nodes.Template = self.parse(source, path, path)
        instrumenter = Instrumenter(is_entry)
        instrumenter.rewrite(tree)
        code = self.compile(tree.set_environment(self), path, path)  # type: ignore[call-overload]
        return Template.from_code(self, code, self.make_globals(None)), instrumenter.lines

    def _step(self, number: int) -> None:
        self.record.ran.add(number)
        self.record.line = min(self.record.lines[number])

    def _fields(self, number: int, names: tuple[str, ...]) -> tuple[str, ...]:
        self.record.ran.add(number)
        return names and tuple([name for name in names if name in self.record.values])

    def _text(self, text: str, number: int, line: int, names: tuple[str, ...]) -> Traced:
        fields = self._fields(number, names)
        return traced.traced(
            [Part(text, line or self.record.line, "text" if line else "markup", fields)]
        )

    def _value(self, value: Any, number: int, line: int, names: tuple[str, ...]) -> Traced:
        fields, line = self._fields(number, names), line or self.record.line
        if isinstance(value, Traced):
            return traced.traced(
                [
                    Part(text, at or line, kind, tuple(dict.fromkeys(own + fields)))
                    for text, at, kind, own in traced.parts_of(value)
                ]
            )
        if value is None or isinstance(value, bool):
            return traced.traced([Part(_WORDS[value], line, "markup", fields)])
        if self.record.is_yaml and isinstance(value, list | tuple | Mapping):
            return traced.traced([Part(_tojson(value)[:], line, "markup", fields)])
        is_number = isinstance(value, int | float)
        return traced.traced([Part(str(value), line, "markup" if is_number else "value", fields)])

    def _html_text(self, text: str, number: int, *_: object) -> Markup:
        self.record.ran.add(number)
        return Markup(text)

    def _html_value(self, value: Any, number: int, *_: object) -> Any:
        self.record.ran.add(number)
        return "" if value is None else value


_WORDS = {None: "", True: "true", False: "false"}


def _plain(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return dict(value) if isinstance(value, Mapping) else str(value)


def _tojson(value: Any, indent: int | None = None) -> Traced:
    text = json.dumps(value, indent=indent, ensure_ascii=False, default=_plain)
    return traced.markup(text.translate(_NOT_FOR_YAML))


# JSON leaves these as they are; YAML takes them for line breaks, or refuses them.
_NOT_FOR_YAML = {
    code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)
}


def _indent(text: str, width: int | str = 4, first: bool = False, blank: bool = False) -> str:
    if isinstance(text, Traced):
        return traced.indented(text, width if isinstance(width, str) else " " * width, first, blank)
    return filters.do_indent(text, width, first, blank)


def _trim(text: str, chars: str | None = None) -> str:
    return (
        traced.stripped(text, chars) if isinstance(text, Traced) else filters.do_trim(text, chars)
    )


def _quote(value: Any) -> Traced:
    """One shell word, or one for each item of a list."""
    words = value if isinstance(value, list | tuple) else ["" if value is None else value]
    return traced.markup(shlex.join(map(str, words)))


_SOURCE_FILTERS: dict[str, Callable[..., Any]] = {
    "safe": lambda value: traced.markup("" if value is None else value),
    "tojson": _tojson,
    "indent": _indent,
    "trim": _trim,
    "quote": _quote,
}
