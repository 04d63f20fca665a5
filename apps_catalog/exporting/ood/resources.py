"""`script.resources`, which OOD does not know, as arguments at the head of `native`."""

import re

from apps_catalog.builder import AppText
from apps_catalog.builder.submit_text import SubmitText
from apps_catalog.exporting.ood.expressions import literal
from apps_catalog.masking import CODE
from apps_catalog.splicing.outline import Entry, column, line_start, next_line
from slipway.app import language_of
from slipway.cluster import Cluster
from slipway.diagnostics import Refused
from slipway.job import Resources
from slipway.schedulers.registry import scheduler_for
from slipway.schedulers.slurm.arguments import resource_options
from slipway.submit.resources import RESOURCE_KEYS

_RESOURCES, _NATIVE = ("script", "resources"), ("script", "native")
_START = "wanted = Hash.new { |all, key| all[key] = [] }"
_READ = (
    """wanted.transform_values! { |said| said.join(",").delete(%q("'[])).split(",").map(&:strip) }""",
    'wanted.each_value { |said| said.delete("") }',
    'unit = 1024**("mgt".index(wanted[:memory].first.to_s[/[mgt]/i].to_s.downcase))',
    "megabytes = (wanted[:memory].first.to_f * unit).ceil",
)
# For each key: when Slurm is given its option, and with which value.
_SLURM = {
    "nodes": ("wanted[:nodes].first.to_i > 0", "wanted[:nodes].first.to_i.to_s"),
    "cores": ("wanted[:cores].first.to_i > 0", "wanted[:cores].first.to_i.to_s"),
    "memory": ("megabytes > 0", 'megabytes % 1024 == 0 ? "#{megabytes / 1024}G" : "#{megabytes}M"'),
    "gpus": (
        "wanted[:gpus].first.to_i > 0",
        '["gpu", *wanted[:gpu_type].first, wanted[:gpus].first.to_i].join(":")',
    ),
    "features": ("wanted[:features].any?", 'wanted[:features].join("&")'),
}


def are_used(path: str, source: str, cluster: Cluster) -> bool:
    """Raises `Refused` where they are, in a way that cannot be translated."""
    if "resources" not in source:
        return False
    submit = SubmitText(source, path, language_of(path) or "jinja")
    if not (entries := submit.entries(_RESOURCES)):
        return False

    def cannot(entry: Entry, reason: str) -> Refused:
        return submit.by_hand(entry.start, f"cannot be translated: {reason}")

    if scheduler_for(cluster).id != "slurm":
        raise cannot(entries[0], f"on {cluster.id}, which is not Slurm, OOD needs `native`")
    for found in (entries, submit.entries(_NATIVE)):
        if found and (found[1:] or submit.blocks_around(found[0].start)):
            raise cannot(found[-1], f"{found[0].name} itself stands under a condition")
    for entry in [*entries, *submit.entries(_NATIVE)]:
        if entry.value.kind in ("scalar", "alias") and entry.value.end > entry.value.start:
            raise cannot(entry, f"{entry.name} is not written out line by line")
    return True


def as_native(erb: str, app: AppText, cluster: Cluster) -> str:
    submit = SubmitText(erb, "submit.yml.erb", "erb")
    for keys in (_RESOURCES, _NATIVE):
        submit.unfold(keys)
    [resources] = submit.entries(_RESOURCES)
    text, (start, end) = submit.text, _lines_of(submit, resources)
    indent = " " * column(text, resources.start)
    own, item = _built_in(app, cluster, f"{indent}  - "), f"{indent}  - "
    cuts = []
    for native in submit.entries(_NATIVE):
        first, last = _lines_of(submit, native)
        own = text[next_line(text, first) : last]
        if native.value.entries:
            item = " " * column(text, native.value.entries[0].start) + "- "
        cuts.append((first, last, ""))
    keys = {entry.name for entry in resources.value.entries}
    arguments = "".join(_arguments(keys, item))
    new = f"{_collecting(submit, resources, start, end)}{indent}native:\n{arguments}{own}"
    for first, last, replacement in sorted([*cuts, (start, end, new)], reverse=True):
        text = (
            text[:first] + replacement.removesuffix("\n") + "\n" * bool(replacement) + text[last:]
        )
    return text


def _lines_of(submit: SubmitText, entry: Entry) -> tuple[int, int]:
    end = max([entry.end, *(block.end - 1 for block in submit.blocks_around(entry.end))])
    return line_start(submit.text, entry.start), next_line(submit.text, end)


def _collecting(submit: SubmitText, resources: Entry, start: int, end: int) -> str:
    """The same lines under the same conditions, each noting its value in place of writing it."""
    text = submit.text
    parts, done = [_statement(_START)], next_line(text, start)
    for entry in resources.value.entries:
        value = entry.value
        items = value.entries if value.kind == "list" and not value.flow else [entry]
        if items != [entry]:
            parts.append(text[done : line_start(text, entry.start)])
            done = next_line(text, entry.start)
        for item in items:
            parts.append(text[done : line_start(text, item.start)])
            if entry.name in RESOURCE_KEYS:
                parts.append(
                    _statement(f"wanted[:{entry.name}] << {_ruby(submit.written(item.value))}")
                )
            done = next_line(text, item.end)
    return "".join([*parts, text[done:end], *map(_statement, _READ)])


def _ruby(scalar: str) -> str:
    """A Ruby string with the text that this piece of ERB would write."""
    parts, done = [], 0
    for code in CODE["erb"].finditer(scalar):
        parts += [scalar[done : code.start()], code[0]]
        done = code.end()
    return '"{}"'.format(
        "".join(
            f"#{{{part[3:-2].strip()}}}"
            if at % 2
            else literal(re.sub("[]['\"]", "", part)).code[1:-1]
            for at, part in enumerate([*parts, scalar[done:]])
        )
    )


def _arguments(keys: set[str | None], item: str) -> list[str]:
    lines = []
    for key, flag, _ in resource_options(Resources(1, 1, 1, 1, None, ("any",))):
        if key in keys:
            test, value = _SLURM[key]
            lines += [_statement(f"if {test}"), f'{item}"{flag}"\n']
            lines += [f"{item}<%= ({value}).to_json %>\n", _statement("end")]
    return lines


def _built_in(app: AppText, cluster: Cluster, item: str) -> str:
    """What bc_num_slots puts under `native`, which the new list would otherwise replace."""
    names = [name for name in app.form.names() if name in ("bc_num_slots", "bc_num_nodes")]
    if not names:
        return ""
    flag, _ = scheduler_for(cluster).native_for_nodes(1) or ()
    return f'{item}"{flag}"\n{item}"<%= ({names[-1]}.presence || 1).to_i %>"\n'


def _statement(code: str) -> str:
    return f"<%- {code} -%>\n"
