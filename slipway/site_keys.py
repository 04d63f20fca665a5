"""Which keys of a site's OOD configuration Slipway reads, so that the rest can be listed."""

from collections.abc import Collection, Iterator

from slipway.diagnostics import Diagnostic, found_at
from slipway.render.document import Node

_SETTINGS = {"global_bc_form_items", "module_file_dir", "auto_groups_filter", "bc_dynamic_js"}
_CLUSTER_SECTIONS = {"metadata", "login", "job", "acls", "batch_connect", "custom", "slipway"}
_JOB_KEYS = {
    *("adapter", "host", "cluster", "bin", "conf", "bin_overrides", "acls", "copy_environment"),
    *("submit_host", "strict_host_checking", "exec", "sge_root", "lib", "records"),
    *("bindir", "libdir", "envdir", "serverdir"),
    *("default_universe", "default_docker_image", "user_group_map", "additional_attributes"),
}


def ignored_settings(settings: Node) -> Iterator[Diagnostic]:
    return _ignored(settings, _SETTINGS, "")


def ignored_cluster_keys(cluster: Node) -> Iterator[Diagnostic]:
    yield from _ignored(cluster, _CLUSTER_SECTIONS, "v2.")
    yield from _ignored(cluster.get("job"), _JOB_KEYS, "v2.job.")
    yield from _ignored(cluster.get("batch_connect"), {"basic", "vnc"}, "v2.batch_connect.")


def _ignored(mapping: Node, known: Collection[str], prefix: str) -> Iterator[Diagnostic]:
    for key, node in mapping.entries.items():
        if key not in known:
            message = f"Slipway does not use {prefix}{key}."
            yield found_at((node.key or node).origin, "ignored-setting", "note", message)
