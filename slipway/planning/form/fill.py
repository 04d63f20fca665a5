"""A form with a user's values in it."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

from cachetools import LRUCache, cached

from slipway.model.app import App
from slipway.model.diagnostics import Diagnostic, Refused, nearest
from slipway.model.form import CLUSTER_LIST, NUMBER_WIDGETS, Field, Form
from slipway.model.site import Site
from slipway.planning.form.built_in import NATIVE_VNC_CURE, NO_NATIVE_VNC, has_native_vnc
from slipway.planning.form.clusters import offered_clusters
from slipway.planning.form.definition import Definition, define
from slipway.planning.form.dynamics import apply_rules, holds
from slipway.planning.form.source import FormSource
from slipway.planning.form.validation import validate
from slipway.render.yaml.scalars import as_text
from slipway.surroundings import Surroundings


@dataclass(frozen=True, eq=False)
class Filled:
    definition: Definition
    form: Form
    diagnostics: tuple[Diagnostic, ...]  # about the values

    @cached_property
    def typed(self) -> dict[str, Field]:
        """The fields that hold the user's own text. A default is the author's, and may be YAML."""
        defaults = self.definition.form.context
        return {
            each.name: each
            for each in self.form.fields
            if each.value != defaults[each.name] and each.is_free_text
        }


def fill_form(
    app: App,
    source: FormSource,
    values: Mapping[str, object],
    surroundings: Surroundings,
    cluster: str | None = None,
) -> Filled:
    """`cluster` wins over those that the form names. Raises `Refused` for a broken form."""
    limits = surroundings.site.limits
    if len(values) > limits.form_fields + 1:  # `cluster` comes on top of the app's own fields
        raise Refused(limits.exceeded("form_fields", "The number of values"))
    usable = surroundings.site.clusters_for(surroundings.user)
    named = [cluster] if cluster else offered_clusters(source.root, usable) if source.root else []
    offered = tuple(name for name in named if name in usable)
    values = {name.lower(): value for name, value in values.items()}

    def filled_for(name: str | None) -> Filled:
        definition = define(app, source, offered, name, surroundings)
        return _filled(definition, values, surroundings.site)

    wanted = str(values.get(CLUSTER_LIST, values.get("cluster")))
    filled = filled_for(wanted if wanted in offered else next(iter(offered), None))
    chosen = filled.form.context[filled.form.cluster_field].strip()
    if not cluster and chosen in usable and chosen != filled.definition.cluster:
        return filled_for(chosen)  # a default or a rule chose it, and its inventory differs
    return filled


# A change is filled in twice: to see which rules it sets off, and then for its Plan.
@cached(LRUCache(4), key=lambda definition, values, _: (definition, repr(values)), lock=Lock())
def _filled(definition: Definition, values: Mapping[str, object], site: Site) -> Filled:
    fields, limits = definition.form.by_name, site.limits
    given, diagnostics = {}, []
    for name, value in values.items():
        if name == "cluster" and CLUSTER_LIST in fields and value == definition.cluster:
            continue  # it only chose the default of the list of clusters
        if name not in fields or fields[name].fixed:
            diagnostics.append(_unused(name, definition, site))
            continue
        text = given_text(fields[name], value)
        if len(text.encode()) > limits.value_bytes:
            what = f"The value of {fields[name].label} ({name})"
            diagnostics.append(limits.exceeded("value_bytes", what, field=name))
        else:
            given[name] = text
    form = dataclasses.replace(definition.form, fields=apply_rules(definition, given))
    for each in form.fields:
        found = validate(each, _obstacles(each, definition, form))
        if found and not _is_the_authors_choice(each, definition, given):
            diagnostics.append(found)
    return Filled(definition, form, tuple(diagnostics))


def given_text(field: Field, value: object) -> str:
    """A value from a page, the command line or JSON, as the text that a form holds."""
    if isinstance(value, bool) and field.widget == "check_box":
        return field.checked_value if value else field.unchecked_value
    if isinstance(value, list | tuple) and field.multiple:
        value = "\n".join(map(as_text, value))
    text = as_text(value).encode(errors="replace").decode().replace("\r\n", "\n")
    return text.strip() if field.widget in NUMBER_WIDGETS else text


def _obstacles(field: Field, definition: Definition, form: Form) -> dict[str, Field]:
    """For each chosen value that a rule has withdrawn, the field whose value withdrew it."""
    offered = {option.value for option in field.options if not option.hidden}
    return {
        value: form.by_name[condition.field]
        for position, conditions in definition.directives.conditions.get(field.name, {}).items()
        if (value := field.options[position].value) in field.chosen and value not in offered
        for condition in conditions
        if not holds(condition, form.context[condition.field], field)
    }


def _is_the_authors_choice(field: Field, definition: Definition, given: Mapping[str, str]) -> bool:
    """Authors often set a hidden field to a value that it would refuse, such as 0 GPUs."""
    if not field.hidden:
        return False
    others = {name: value for name, value in given.items() if name != field.name}
    untouched = next(each for each in apply_rules(definition, others) if each.name == field.name)
    return untouched.value == field.value


def _unused(name: str, definition: Definition, site: Site) -> Diagnostic:
    form, form_list = definition.form, definition.form_list
    if name in form_list.dropped:
        message = (
            f"{form_list.file} leaves {name} out of its `form` list, so its value is not used."
        )
        return Diagnostic("unused-value", "warning", message)
    if name == "bc_vnc_resolution" and name in form.by_name and not has_native_vnc(site):
        return Diagnostic("unused-value", "warning", NO_NATIVE_VNC, NATIVE_VNC_CURE)
    if name in form.by_name:
        return Diagnostic("unused-value", "warning", f"{name} is fixed, so its value is not used.")
    near = nearest(name, form.by_name)
    message = f"The form has no field {name[:100]}, so its value is not used."
    return Diagnostic("unused-value", "warning", message, near and f"Did you mean {near}?")
