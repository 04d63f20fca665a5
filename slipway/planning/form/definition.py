"""A form as its author defined it, for one user and cluster, before any value is given."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Lock

from cachetools import TTLCache, cached

from slipway.model.app import SUB_APP_FOLDER, App
from slipway.model.diagnostics import Refused, found_at
from slipway.model.form import CLUSTER_LIST, Field, Form
from slipway.model.limits import OPEN_FORMS, Limits
from slipway.planning.form.built_in import BUILT_IN, VARIABLE, has_native_vnc, with_built_in
from slipway.planning.form.clusters import cluster_attributes, cluster_list_attributes
from slipway.planning.form.directives import Directives, read_directives
from slipway.planning.form.fields import (
    as_mapping,
    attributes_of,
    check_option_count,
    is_on,
    listed_rows,
    read_field,
)
from slipway.planning.form.option_sources import OptionSources
from slipway.planning.form.site_fields import Written
from slipway.planning.form.source import FormSource
from slipway.render.yaml.document import Node
from slipway.schedulers.base import Scheduler
from slipway.schedulers.registry import scheduler_for
from slipway.surroundings import Surroundings

_MODULES = "auto_modules_"


@dataclass(frozen=True)
class FormList:
    """The `form` list that counts: a sub-app's takes the place of the app's."""

    file: str = ""
    dropped: frozenset[str] = frozenset()  # the fields that only the app's own list has


@dataclass(frozen=True, eq=False)
class Definition:
    form: Form  # with the default values
    directives: Directives
    nodes: dict[str, Node]  # by field: all that is said of it
    root: Node
    cluster: str | None  # the one whose inventory and scheduler's terms it uses
    blocks: tuple[str, ...] = ()
    form_list: FormList = FormList()
    of_the_site: Written = dataclasses.field(
        default_factory=dict
    )  # the fields that its Ruby builds


def _key(
    app: App,
    source: FormSource,
    offered: tuple[str, ...],
    cluster: str | None,
    surroundings: Surroundings,
) -> object:
    inventory = surroundings.inventory(cluster) if cluster else None
    taken_at = inventory and inventory.taken_at
    # A user's accounts are read on their first visit, so they arrive between two inventories.
    accounts = tuple((inventory.accounts or {}).items()) if inventory else ()
    site, user = surroundings.site, surroundings.user
    # Of the app it takes only the names of files, so an edit to another file leaves it as it is.
    return app.paths, app.sub_app, source, offered, cluster, site, user, taken_at, accounts


# Reading thousands of options takes too long to repeat at each keystroke. Entries expire,
# because a date field starts at today, and module lists change on disk.
@cached(TTLCache(OPEN_FORMS, ttl=300), key=_key, lock=Lock())
def define(
    app: App,
    source: FormSource,
    offered: tuple[str, ...],
    cluster: str | None,
    surroundings: Surroundings,
) -> Definition:
    """Raises `Refused` for a form of the wrong shape or past a limit."""
    root = source.root or Node({})
    listed = _listed(root, surroundings.site.limits)
    attributes = attributes_of(root)
    scheduler = _scheduler_type(cluster, surroundings)

    nodes: dict[str, Node] = {}
    rows = []
    for row in listed:
        named = dict(_described(x, attributes, source, scheduler, surroundings) for x in row)
        rows.append(tuple(name for name in named if name not in nodes))
        nodes = named | nodes
    if "cluster" not in nodes:
        rows.insert(0, ("cluster",))
    own = attributes.get("cluster", Node(None))
    own = own if own.value is None else as_mapping(own)
    clusters = [surroundings.site.clusters[name] for name in offered]
    if CLUSTER_LIST in nodes:
        nodes[CLUSTER_LIST] = cluster_list_attributes(nodes[CLUSTER_LIST], clusters, cluster)
        nodes["cluster"] = Node.of({"fixed": True, "value": cluster or ""})
    else:
        nodes["cluster"] = cluster_attributes(own, clusters)

    sources = OptionSources(
        surroundings.site,
        surroundings.user,
        cluster or "",
        surroundings.inventory(cluster) if cluster else None,
        _field_for("queues", "bc_queue", nodes),
        _field_for("accounts", None, nodes),
    )
    cacheable = is_on(root.get("cacheable"), default=True)
    fields = []
    for name in (name for row in rows for name in row):
        nodes[name] = sources.fill(nodes[name])
        check_option_count(name, nodes[name], surroundings.site.limits)
        fields.append(read_field(name, nodes[name], cacheable))

    directives = read_directives(fields, nodes)
    listed_names = {item.text.lower() for row in listed for item in row} | {"cluster"}
    form = Form(
        file=source.files[0],
        title=root.get("title").text,
        description=root.get("description").text,
        header=root.get("form_header").text,
        fields=tuple(_with_directives(fields, directives)),
        rows=tuple(filter(None, rows)),
        clusters=offered,
        view=_view(app, root),
        scripts=tuple(
            filter(None, map(app.find, ["form.js", f"{SUB_APP_FOLDER}/{app.sub_app}.js"]))
        ),
        unlisted=tuple(name for name in attributes if name not in listed_names),
    )
    dropped = frozenset(source.replaced_list) - listed_names - nodes.keys()
    form_list = FormList(root.get("form").origin.file or form.file, dropped)
    return Definition(
        form, directives, nodes, root, cluster, source.blocks, form_list, source.of_the_site
    )


def _listed(root: Node, limits: Limits) -> list[list[Node]]:
    for key, kind, shape in (("form", list, "a list of names"), ("attributes", dict, "a mapping")):
        if not isinstance(root.get(key).value, kind | None):
            message = f"`{key}` must be {shape}."
            fix = "Check the indentation and the dashes of the lines under it."
            raise Refused(found_at(root.get(key).origin, "wrong-shape", "error", message, fix))
    rows = listed_rows(root, limits)
    for item in (item for row in rows for item in row):
        if not item.is_scalar:
            message = "`form` lists only names, rows of names, and `{block: NAME}`."
            fix = "Describe the field under `attributes`."
            raise Refused(found_at(item.origin, "wrong-shape", "error", message, fix))
    return rows


def _scheduler_type(cluster: str | None, surroundings: Surroundings) -> type[Scheduler]:
    try:
        return type(scheduler_for(surroundings.site.clusters[cluster or ""]))
    except (KeyError, Refused):
        return Scheduler  # only its labels are used


def _described(
    item: Node,
    attributes: dict[str, Node],
    source: FormSource,
    scheduler: type[Scheduler],
    surroundings: Surroundings,
) -> tuple[str, Node]:
    """A listed field's name, and all that the app, the site and Slipway say of it."""
    name = item.text.lower()
    node = as_mapping(attributes[name]) if name in attributes else Node({}, item.origin)
    if name in source.of_the_site:
        return name, node
    if name.startswith("global_"):
        shared = (surroundings.site.settings.get("global_bc_form_items") or {}).get(name) or {}
        node = Node.of(shared, item.origin).merged(node)
        if name.startswith("global_bc_") and name.removeprefix("global_") in BUILT_IN:
            name = name.removeprefix("global_")
    if name.startswith(_MODULES):
        module = item.text[len(_MODULES) :]
        ours = {"label": f"{module.title()} version", "options_from": {"module": module}}
        return re.sub("[-/]", "_", name), Node.of(ours, item.origin).merged(node)
    if name.startswith(VARIABLE) and (variable := item.text[len(VARIABLE) :]):
        ours = {"label": f"Environment variable: {variable}", "variable": variable.upper()}
        return name.replace("-", "_"), Node.of(ours, node.origin).merged(node)
    if name == "auto_primary_group":
        node = Node.of({"fixed": True, "value": surroundings.user.groups[0]}, item.origin)
    if name == "bc_vnc_resolution" and not has_native_vnc(surroundings.site):
        node = Node.of({"fixed": True}, item.origin)
    return name, with_built_in(name, node, scheduler)


def _field_for(source: str, fallback: str | None, nodes: dict[str, Node]) -> str | None:
    fed = (name for name, node in nodes.items() if node.get("options_from").value == source)
    return next(fed, fallback if fallback in nodes else None)


def _with_directives(fields: list[Field], directives: Directives) -> Iterator[Field]:
    set_by: dict[str, dict[str, None]] = {}
    shown_by_rule = set()
    for source, effect in directives.all_effects():
        if effect.kind == "set":
            set_by.setdefault(effect.target, {})[source] = None
        elif effect.kind == "show" and effect.argument == "true":
            shown_by_rule.add(effect.target)
    for each in fields:
        hidden = each.hidden or each.name in shown_by_rule
        yield dataclasses.replace(each, hidden=hidden, set_by=tuple(set_by.get(each.name, ())))


def _view(app: App, root: Node) -> str | None:
    if app.sub_app and root.get("view").text:
        return app.find_beside_sub_apps(root.get("view").text)
    return app.find("view.html.j2", "view.html.erb")
