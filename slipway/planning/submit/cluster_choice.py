"""Which cluster a job goes to: the caller's, else the submit file's, else the form's."""

from collections.abc import Iterator, Mapping

from slipway.model.cluster import Cluster
from slipway.model.diagnostics import NOWHERE, Diagnostic, Origin, Refused, found_at, nearest
from slipway.model.form import CHOICE_WIDGETS
from slipway.model.site import Site
from slipway.planning.form.clusters import named_clusters
from slipway.planning.form.fill import Filled
from slipway.render.yaml.document import Node
from slipway.surroundings import Surroundings


def choose_cluster(
    forced: str | None, submit: Node | None, filled: Filled, surroundings: Surroundings
) -> Cluster:
    """Raises `Refused` if this user has no such cluster."""
    field, root = filled.form.by_name["cluster"], filled.definition.root
    if forced:
        return usable_cluster(forced, NOWHERE, surroundings)
    if submit and (named := submit.get("cluster")).text.strip():
        return usable_cluster(named.text.strip(), named.origin, surroundings)
    wanted = field.value.strip() or ", ".join(named_clusters(root)) or "*"
    origin = root.get("cluster").origin if named_clusters(root) else field.origin
    return usable_cluster(wanted, origin, surroundings)


def overruled_choice(
    filled: Filled, cluster: Cluster, values: Mapping[str, object], site: Site
) -> Iterator[Diagnostic]:
    """A warning where the job goes to another cluster than the user chose."""
    field = filled.form.by_name[filled.form.cluster_field]
    is_a_choice = values.get(field.name) or (field.widget in CHOICE_WIDGETS and not field.hidden)
    # An app may list names of its own in this field, which its submit file turns into clusters.
    chosen = site.clusters.get(field.value.strip())
    if is_a_choice and not field.fixed and chosen and chosen.id != cluster.id:
        message = f"The job goes to {cluster.title}, not to {chosen.title}."
        fix = "A cluster that the request or the app's submit file names wins over this field."
        yield Diagnostic("other-cluster", "warning", message, fix, field=field.name)


def usable_cluster(name: str, origin: Origin, surroundings: Surroundings) -> Cluster:
    usable = surroundings.site.clusters_for(surroundings.user)
    if name in usable:
        return usable[name]
    broken = (
        f" Its file could not be used: {found.message}"
        for found in surroundings.site.diagnostics
        if found.severity != "note" and (found.file or "").rpartition("/")[2].startswith(f"{name}.")
    )
    message = f"There is no cluster {name[:200]} that you may submit jobs to.{next(broken, '')}"
    fix = "Ask an admin for a cluster file, or for access to one."
    if usable:
        near = nearest(name, usable)
        fix = f"Did you mean {near}?" if near else f"The clusters here are: {', '.join(usable)}."
    raise Refused(found_at(origin, "no-cluster", "error", message, fix))
