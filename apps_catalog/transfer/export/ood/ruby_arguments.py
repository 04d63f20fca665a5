"""Ruby that spells `script.resources` as Slipway does for one scheduler.

The values are known only when OOD renders the file, so the spelling has to go along with it.
Its variables start with _, so that they hide no field.
"""

from collections.abc import Collection
from dataclasses import dataclass

from apps_catalog.transfer.export.ood.ruby_expressions import literal
from slipway.model.cluster import Cluster
from slipway.model.job import Resources
from slipway.schedulers.pbs.scheduler import Pbs
from slipway.schedulers.registry import scheduler_for
from slipway.schedulers.slurm.arguments import resource_options
from slipway.schedulers.slurm.scheduler import Slurm

START = "_wanted = Hash.new { |all, key| all[key] = [] }"
_READ = (
    """_wanted.transform_values! { |said| said.join(",").delete(%q("'[])).split(",") }""",
    "_wanted.transform_values! { |said| said.map(&:strip).reject(&:empty?) }",
    "_nodes, _cores, _gpus = %i[nodes cores gpus].map { |key| _wanted[key].first.to_i }",
    '_unit = 1024**"mgt".index(_wanted[:memory].first.to_s[/[mgt]/i].to_s.downcase)',
    "_mb = (_wanted[:memory].first.to_f * _unit).ceil",
)
# For each key: when Slurm is given its option, and with which value.
_SLURM = {
    "nodes": ("_nodes > 0", "_nodes.to_s"),
    "cores": ("_cores > 0", "_cores.to_s"),
    "memory": ("_mb > 0", '(_mb % 1024 == 0 ? "#{_mb / 1024}G" : "#{_mb}M")'),
    "gpus": ("_gpus > 0", '["gpu", *_wanted[:gpu_type].first, _gpus].join(":")'),
    "features": ("_wanted[:features].any?", '_wanted[:features].join("&")'),
}


@dataclass(frozen=True)
class RubyArgument:
    condition: str
    flag: str
    value: str


@dataclass(frozen=True)
class Spelling:
    statements: tuple[str, ...]  # they run once `_wanted` holds each key's texts
    before_native: tuple[RubyArgument, ...] = ()
    after_native: tuple[RubyArgument, ...] = ()


def spelling_for(cluster: Cluster, keys: Collection[str | None]) -> Spelling | None:
    """None for a scheduler that has no translation."""
    scheduler = scheduler_for(cluster)
    if isinstance(scheduler, Slurm):
        return _for_slurm(keys)
    return _for_pbs(scheduler) if isinstance(scheduler, Pbs) else None


def _for_slurm(keys: Collection[str | None]) -> Spelling:
    options = resource_options(Resources(1, 1, 1, 1, None, ("any",)))
    found = (
        RubyArgument(_SLURM[key][0], flag, _SLURM[key][1])
        for key, flag, _ in options
        if key in keys
    )
    return Spelling(_READ, before_native=tuple(found))


def _for_pbs(pbs: Pbs) -> Spelling:
    gpu_type = literal(f"{pbs.gpu_type_resource}=").code
    chunk = (
        "_chunk = []",
        '_chunk << "ncpus=#{_cores}" if _cores > 0',
        '_chunk << "ngpus=#{_gpus}" if _gpus > 0',
        '_chunk << (_mb % 1024 == 0 ? "mem=#{_mb / 1024}gb" : "mem=#{_mb}mb") if _mb > 0',
        f"_chunk << {gpu_type} + _wanted[:gpu_type].first if _gpus > 0 && _wanted[:gpu_type].any?",
        '_chunk += _wanted[:features].map { |name| name.include?("=") ? name : "#{name}=True" }',
    )
    select = '["select=#{[_nodes, 1].max}", *_chunk].join(":")'
    arguments = (
        RubyArgument("_nodes > 0 || _chunk.any?", "-l", select),
        RubyArgument("_nodes > 1", "-l", '"place=scatter"'),
    )
    return Spelling((*_READ, *chunk), after_native=arguments)
