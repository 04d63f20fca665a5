"""A request as one plain sentence."""

from slipway.model.request import Request
from slipway.model.wording import counted, duration_in_words, listed, size_in_words


def sentence(request: Request) -> str:
    """As in "1 node, 4 cores, 1 GPU for 2 hours on batch"."""
    parts = [hardware(request) or "The default resources"]
    if request.features:
        parts.append(f"with {listed(list(request.features))}")
    if request.seconds:
        parts.append(f"for {duration_in_words(request.seconds)}")
    if request.queue:
        parts.append(f"on {request.queue}")
    return " ".join(parts)


def hardware(request: Request) -> str:
    gpu = f"{request.gpu_type} GPU" if request.gpu_type else "GPU"
    parts = [
        request.nodes and counted(request.nodes, "node"),
        request.cores and counted(request.cores, "core"),
        request.memory_mb and f"{size_in_words(request.memory_mb)} of memory",
        request.gpus and counted(request.gpus, gpu),
    ]
    return ", ".join(part for part in parts if part)
