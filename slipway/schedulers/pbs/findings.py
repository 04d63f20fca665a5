"""Whether the server offers the resources that apps ask for, and the commands that add one."""

from slipway.model.inventory import Inventory
from slipway.model.wording import counted, listed
from slipway.schedulers.base import Finding
from slipway.schedulers.pbs.asked import Asked
from slipway.schedulers.pbs.definitions import BUILT_IN, ResourceDefinition, of_the_site
from slipway.schedulers.pbs.qsub import QSUB
from slipway.schedulers.pbs.selection import Selection
from slipway.schedulers.pbs.verdict.vnodes import lacks

_ON_EVERY_NODE = {"ncpus", "mem", "vmem", "host", "vnode", "mpiprocs", "ompthreads"}


def examine_resource(wanted: str, inventory: Inventory) -> Finding:
    """`wanted` is a resource's name, or NAME=VALUE."""
    name, _, value = wanted.partition("=")
    site = of_the_site(inventory)
    definition = BUILT_IN.get(name) or (site or {}).get(name)
    if name in _ON_EVERY_NODE or (name in BUILT_IN and not BUILT_IN[name].in_chunk):
        return Finding(True, f"The resource {name} is built in.")
    if definition is None and site is not None:
        return _lacking(f"The resource {name} is not defined.", name, value, "create")
    if definition and not definition.in_chunk:
        text = f"The resource {name} is not host-level, so no chunk can ask for it."
        return _lacking(text, name, value, "set", definition)
    nodes = sum(
        len(group.names)
        for group in inventory.node_groups
        if name in group.attributes or (name == "ngpus" and group.gpus)
    )
    if not nodes:
        return _lacking(f"The resource {name} is set on no node.", name, value, None)
    if not value:
        return Finding(True, f"The resource {name} is set on {counted(nodes, 'node')}.")
    selection = Selection(Asked(QSUB.parse([])), inventory)
    groups = [each for each in inventory.node_groups if not lacks(selection, each, name, value)]
    if not groups:
        text = f"No node has {wanted}; there are {listed(selection.values_of(name))}."
        return _lacking(text, name, value, None)
    return Finding(True, f"{wanted} is on {counted(sum(len(g.names) for g in groups), 'node')}.")


def ignored_resource(name: str) -> Finding:
    """Only root can read sched_config, so this is told from where jobs run."""
    text = f"Jobs that ask for {name} run on nodes that lack what they ask for."
    return Finding(False, text, _for_the_scheduler(name))


def _for_the_scheduler(name: str) -> str:
    return (
        f'Add {name} to the "resources:" line of PBS_HOME/sched_priv/sched_config and '
        "send pbs_sched a HUP, or the scheduler ignores it."
    )


def _lacking(
    text: str, name: str, value: str, verb: str | None, definition: ResourceDefinition | None = None
) -> Finding:
    guess = "long" if name == "ngpus" else "boolean" if value == "True" else "string"
    kind = definition.type if definition else guess
    flag = "flag=nh" if kind in ("long", "size", "float") else "flag=h"
    commands = {
        "create": [f"create resource {name} type={kind}, {flag}"],
        "set": [f"set resource {name} {flag}"],
        None: [],
    }[verb]
    commands.append(f"set node NODE resources_available.{name}={value or 'VALUE'}")
    return Finding(
        False,
        text,
        "\n".join(
            [
                *(f'qmgr -c "{command}"' for command in commands),
                "Jobs that do not ask for it fill the nodes of highest priority first, so give "
                "the scarce nodes a lower one:",
                'qmgr -c "set node NODE priority=10"',
                _for_the_scheduler(name),
            ]
        ),
    )
