from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import CommandLine
from slipway.schedulers.arguments.rules import example
from slipway.schedulers.slurm.shape import Shape

RULE = Rule(
    name="needs-gpus",
    why="Slurm refuses memory for each GPU where the job asks for no GPU, and fewer GPUs in all "
    "than nodes. This is a warning, since a site's plugin or the job script may add GPUs.",
    bad=example("--mem-per-gpu=8G"),
    good=example("--mem-per-gpu=8G", "--gpus=1"),
)


def find(line: CommandLine, shape: Shape) -> Iterator[Diagnostic]:
    memory, gpus = line.last("--mem-per-gpu"), line.last("--gpus")
    if memory and memory.value and not shape.all_gpus and not line.value("--gpus-per-socket"):
        message = f"{memory} gives memory for each GPU, but the job asks for no GPU."
        yield RULE.at(memory.origin, "warning", message, "Ask for a GPU, or use --mem.")
    if gpus and 0 < shape.gpus < shape.least_nodes:
        message = f"{gpus} counts GPUs in all, and is fewer than the {shape.least_nodes} nodes."
        yield RULE.at(gpus.origin, "warning", message, "Use --gpus-per-node.")
