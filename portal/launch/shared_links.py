"""Shared links. Anyone can write one, and its values become a job under the reader's account."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from django.utils.html import strip_tags

from portal.launch import saved
from portal.launch.chosen_app import ChosenApp
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.form import Field
from slipway.planning.exposure.allowance import Allowance
from slipway.planning.exposure.field_allowances import allowances
from slipway.planning.form.definition import Definition
from slipway.planning.form.fill import Filled

PREFIX = "fill."
_LONGEST_LINK = 8000  # what common web servers accept
_WHY_NOT = {
    Allowance.NOTHING: "This app could run its text as a command, so a link cannot fill it in.",
    Allowance.ONE_WORD: (
        "This app could run its text as a command, so a link can give it only one plain word."
    ),
    Allowance.WORDS: (
        "This app could run its text as a command, so a link can give it only plain words."
    ),
    Allowance.NO_OPTIONS: "A link cannot give options to the scheduler.",
}


def values_in(query: Mapping[str, str]) -> dict[str, str]:
    return {key.removeprefix(PREFIX).lower(): query[key] for key in query if key.startswith(PREFIX)}


@dataclass(frozen=True, eq=False)
class LinkRules:
    chosen: ChosenApp
    definition: Definition

    def why_not(self, field: Field) -> str | None:
        """Why a link may not give the field the value that it holds. None if it may."""
        if not saved.is_reusable(field):
            return "A link cannot fill it in."
        if field.hidden:
            return "It is not shown with these choices."
        authors = {self.definition.form.context[field.name], *(x.value for x in field.options)}
        own_words = [value for value in field.chosen if value not in authors]
        if not (field.is_free_text and own_words):
            return None
        if self.chosen.app.site_access:  # its templates may run commands before any launch
            return "For this app a link sets only choices and numbers."
        allowance = self._allowances[field.name]
        return None if all(map(allowance.admits, own_words)) else _WHY_NOT[allowance]

    @cached_property
    def _allowances(self) -> dict[str, Allowance]:
        return allowances(self.chosen.app, self.definition, self.chosen.surroundings)


def link_to(chosen: ChosenApp, filled: Filled) -> tuple[str, list[str]]:
    """The path of a page that opens with these values, and what it leaves out. Raises `Refused`."""
    rules = LinkRules(chosen, filled.definition)
    values, left_out = {}, []
    for field in filter(saved.is_shareable, filled.form.fields):
        if reason := rules.why_not(field):
            left_out.append(f"{strip_tags(field.label)}: {reason}")
        else:
            values[PREFIX + field.name] = field.value
    link = chosen.url(query=values)
    if len(link) > _LONGEST_LINK:
        message = f"These values are over a link's limit of {_LONGEST_LINK:,} characters."
        raise Refused(Diagnostic("saved-values", "error", message))
    return link, left_out
