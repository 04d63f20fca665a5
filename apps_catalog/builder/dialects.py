"""The few phrases of each template language that the builder writes and reads."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from slipway.app import Language
from slipway.form.model import NUMBER_WIDGETS, Field


@dataclass(frozen=True)
class Dialect:
    """In each phrase, NAME stands for a field."""

    values: Mapping[str, str]
    tests: Mapping[str, str]
    conjunction: str
    opening: str  # NAME is the whole condition here
    closing: str
    statement: re.Pattern[str]  # a tag that `opens` a block, is an `other` branch, or `closes` it

    def value(self, field: Field, kind: str | None = None) -> str:
        return self.values[kind or _kind(field)].replace("NAME", field.name)

    def test(self, field: Field) -> str:
        """True where the box is ticked, or the field is filled in."""
        phrase = self.tests["ticked" if field.widget == "check_box" else _kind(field)]
        return phrase.replace("NAME", field.name).replace("TICKED", json.dumps(field.checked_value))


def _kind(field: Field) -> str:
    if field.multiple:
        return "several"
    return "number" if field.widget in NUMBER_WIDGETS else "text"


DIALECTS: dict[Language, Dialect] = {
    "jinja": Dialect(
        values={
            "text": "{{ NAME }}",
            "number": "{{ NAME }}",
            "several": "{{ NAME | join(',') }}",
            "hours": "{{ (NAME | float * 3600) | int }}",
        },
        tests={"ticked": "NAME", "text": "NAME", "several": "NAME", "number": "NAME is not none"},
        conjunction=" and ",
        opening="{% if NAME %}",
        closing="{% endif %}",
        statement=re.compile(
            r"\{%[-+]?\s*(?:(?P<opens>if|for|macro|call|filter|with|block|raw)\b|(?P<other>el)"
            r"|(?P<closes>end(?!set)))(?P<rest>[^%]*+(?:%(?!\})[^%]*+)*+)%\}"
        ),
    ),
    "erb": Dialect(
        values={
            "text": "<%= NAME %>",
            "number": "<%= NAME %>",
            "whole": "<%= NAME.to_i %>",
            "several": "<%= JSON.parse(NAME).reject(&:empty?).join(',') %>",
            "hours": "<%= (NAME.to_f * 3600).to_i %>",
        },
        tests={
            "ticked": "NAME == TICKED",
            "text": "NAME.present?",
            "several": "JSON.parse(NAME).any?(&:present?)",
            "number": "NAME.present?",
        },
        conjunction=" && ",
        opening="<%- if NAME -%>",
        closing="<%- end -%>",
        statement=re.compile(
            r"<%-?[ \t]*(?:(?P<opens>(?:if|unless|case|for|while)\b(?![^\n%]*\bend\b)"
            r"|[^=#\n%][^\n%]*\bdo\b)|(?P<other>els|when\b)|(?P<closes>end\b))(?P<rest>.*?)%>"
        ),
    ),
}
