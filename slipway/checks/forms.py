"""The rules that hold for a form's definition, whatever its values."""

from threading import Lock

from cachetools import LRUCache, cached

from slipway.app import App
from slipway.checks.rules.forms import default_out_of_limits, rule_names_no_field, unknown_widget
from slipway.diagnostics import Diagnostic
from slipway.form.definition import Definition


@cached(LRUCache(128), key=lambda app, definition: definition, lock=Lock())
def review_form(app: App, definition: Definition) -> tuple[Diagnostic, ...]:
    return (
        *rule_names_no_field.find(app, definition),
        *default_out_of_limits.find(definition),
        *unknown_widget.find(definition),
    )
