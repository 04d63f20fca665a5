"""Translates the form keys that only Slipway has into OOD's."""

import re
from dataclasses import replace

from apps_catalog.access.refusals import refusal
from apps_catalog.builder import AppText
from apps_catalog.builder.form_text import FormText
from apps_catalog.builder.visibility import written_rules
from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory
from slipway.model.site import Site
from slipway.planning.form.option_sources import OptionSources
from slipway.render.yaml.document import Node
from slipway.user import User

_NOBODY = User("", -1, -1, "", ())
_ONLY_FOR_OPTIONS = re.compile(r"data-(set|min|max|label|help)-")


def adapt(app: AppText, cluster: Cluster, inventory: Inventory | None) -> None:
    form = app.form
    form.put(("cluster",), cluster.id)
    # The list is written once for all users, so it takes nothing from any one account.
    shared = replace(inventory, accounts=None) if inventory else None
    sources = OptionSources(Site(), _NOBODY, cluster.id, shared, None, None)
    for name in form.names():
        if isinstance(said := form.get(form.attributes_path(name)), dict):
            if "options_from" in said:
                _list_options(form, name, sources.fill(Node.of(said)).plain())
            _list_blank(form, name)
    _adapt_rules(app)


def _list_options(form: FormText, name: str, filled: dict[str, object]) -> None:
    form.set_attribute(name, "options_from", None)
    if isinstance(options := filled["options"], list) and options:
        for key in ("widget", "value"):
            form.set_attribute(name, key, filled.get(key))
        form.set_options(name, options)
    else:
        form.set_attribute(name, "widget", "text_field")
        form.set_attribute(name, "include_blank", None)


def _list_blank(form: FormText, name: str) -> None:
    if blank := form.get((*form.attributes_path(name), "include_blank")):
        form.set_attribute(name, "include_blank", None)
        form.set_attribute(
            name, "options", [["" if blank is True else blank, ""], *form.options(name)]
        )


def _adapt_rules(app: AppText) -> None:
    form, fields = app.form, app.fields()
    for rule in list(written_rules(form)):
        key = str(rule.path[-1])
        if rule.words.startswith("data-show-"):  # OOD shows a field for `data-hide-…: false`
            form.put(rule.path, form.get(rule.path) not in (True, "true"))
            form.rename(rule.path, re.sub("show", "hide", key, count=1, flags=re.IGNORECASE))
        elif fields[rule.source.lower()].widget == "check_box" and _ONLY_FOR_OPTIONS.match(
            rule.words
        ):
            line = form.text.count("\n", 0, max(form.text.find(key), 0)) + 1
            message = f"{form.file}:{line} cannot be translated: in OOD a check box can only hide."
            raise refusal(message, f"Make {rule.source} a select.", form.file, line)
