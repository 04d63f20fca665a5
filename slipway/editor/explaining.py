"""What a place in an app's file means, and where what it names is defined."""

import itertools
import re
import shlex
import time
from collections.abc import Iterator
from dataclasses import replace

from slipway.checks.exploring.space import Values
from slipway.checks.exploring.trials import smallest
from slipway.checks.plan_arguments import all_arguments
from slipway.editor import vocabulary
from slipway.editor.completion import parents_of
from slipway.editor.open_app import OpenApp
from slipway.model import blocks
from slipway.model.app import AppFile
from slipway.model.diagnostics import Origin
from slipway.model.form import Field
from slipway.model.job import one_option_to_a_line
from slipway.model.ranges import is_in_code
from slipway.plan import Plan
from slipway.planning.form.directives import spelling

_SEARCH_SECONDS = 1


class Cursor:
    def __init__(self, opened: OpenApp, file: str, line: int, column: int) -> None:
        self._opened, self._file, self._number = opened, file, line
        self._lines = opened.app.text(file).split("\n")
        self._line = "".join(self._lines[line - 1 : line])
        self._in_code = is_in_code(self._line, column)
        words = re.finditer(r"\w+" if self._in_code else r"[\w-]+", self._line)
        word = next((each for each in words if each.start() <= column <= each.end()), None)
        self._word = word[0] if word else ""
        self._is_key = bool(word and re.match(r"""["']?:""", self._line[word.end() :]))
        self._before = "\n".join(
            [*self._lines[: line - 1], self._line[: word.start() if word else column]]
        )
        self._kind = vocabulary.kind_of(file)

    def explanation(self) -> str:
        """Markdown."""
        return "\n\n".join(filter(None, [self._meaning(), self._arguments()]))

    def definition(self) -> Origin | None:
        if re.search(r"""\bblock["']?: *["']?$""", self._before):
            form = self._opened.app.find_yaml(f"{blocks.folder_of(self._word.lower())}form")
            return Origin(form, 1) if form else None
        field = self._field()
        return field.origin if field and field.origin.file else None

    def _field(self) -> Field | None:
        fields = self._opened.fields
        if self._kind == "submit" and not self._in_code:
            return None
        if field := fields.get(self._word.lower()):
            return field
        named = (x for x in fields if f"-{spelling(x)}-" in f"{spelling(self._word)}-")
        return fields.get(max(named, key=len, default="")) if self._kind == "form" else None

    def _meaning(self) -> str:
        word, field = self._word, self._field()
        if self._is_key and not self._in_code:
            inline = re.findall(
                r"([\w-]+): *\{[^{}]*?(?=[\w-]+: *\{|$)", self._before.rpartition("\n")[2]
            )
            parents = [*parents_of(self._before), *inline]
            if meaning := vocabulary.keys_under(self._kind, parents).get(word):
                return f"`{word}`: {meaning}."
            rule = spelling(word if word.startswith("data") else f"data-{word}")
            for start, does in vocabulary.RULES.items():
                if field and rule.startswith(start):
                    return f"{does} `{field.name}`."
        if field:
            label, default = (_code(each) for each in (field.label, field.value))
            starts = f"starts as {default}" if field.value else "starts blank"
            built_in = vocabulary.BUILT_IN_FIELDS.get(field.name)
            return f"The field {label}, a {field.widget} that {starts}." + f" {built_in}." * bool(
                built_in
            )
        return ""

    def _arguments(self) -> str:
        """With the form's defaults, or else with the fewest values that make the line count."""
        if (
            self._kind != "submit"
            or not re.sub(r"<%[^=].*?%>|\{%.*?%\}|#.*", "", self._line).strip()
        ):
            return ""
        values, made = self._opened.least, self._made_with(self._opened.least)
        if not made:
            values, made = next(self._with_other_values(), (values, []))
        if not made:
            return ""
        chosen = ", ".join(_code(f"{name}={text}") for name, text in values.items())
        arguments = "\n".join(f"    {each}" for each in "\n".join(made).splitlines())
        return f"With {chosen or 'the defaults'}, this line makes:\n\n{arguments}"

    def _with_other_values(self) -> Iterator[tuple[Values, list[str]]]:
        deadline = time.monotonic() + _SEARCH_SECONDS
        for space in self._opened.trials().spaces():
            for values in itertools.takewhile(lambda _: time.monotonic() < deadline, space):
                if self._made_with(values):
                    fewest = smallest(values, space, lambda tried: bool(self._made_with(tried)))
                    yield fewest, self._made_with(fewest)

    def _made_with(self, values: Values) -> list[str]:
        plan, _ = self._opened.trials().run(values)
        here = (self._file, self._number)
        made = [
            shlex.join(word.text for word in words)
            for words in one_option_to_a_line(plan.words)
            if any((word.origin.file, word.origin.line) == here for word in words)
        ]
        return made or self._lost_without_it(plan, values)

    def _lost_without_it(self, plan: Plan, values: Values) -> list[str]:
        """For a line that is only part of an argument, or of a submit description."""
        app, lines = self._opened.app, list(self._lines)
        lines[self._number - 1] = ""
        files = {**app.files, self._file: AppFile("\n".join(lines).encode())}
        other, _ = self._opened.trials(replace(app, files=files)).run(values)
        if not other.command or self._line.rstrip().endswith(":"):
            return []
        return [each for each in all_arguments(plan) if each not in all_arguments(other)]


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split())[:100] + "`"
