"""A request, and the verdict on it, in plain sentences."""

from slipway.model.request import Request, Verdict
from slipway.model.wording import counted, duration_in_words, listed, moment_in_words, size_in_words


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


def start_in_words(verdict: Verdict) -> str:
    """As in "Starts by about 2026-03-01 14:10 UTC." Empty for a job that does not fit."""
    if not verdict.fits:
        return ""
    if verdict.wait and verdict.starts_at:
        return f"Starts by about {moment_in_words(verdict.starts_at + 59)}."
    return "Starts now." if verdict.outlook == "now" else "Start unknown."


def findings(verdict: Verdict) -> str:
    """What there is to say beside the start and the verdict's text."""
    wait = verdict.wait and f"It waits, since {verdict.wait}."
    unchecked = f"Not checked: {listed(list(verdict.unchecked))}." if verdict.unchecked else ""
    return f"{wait} {unchecked}".strip()


def with_findings(answer: str, verdict: Verdict | None) -> str:
    """A scheduler's trial run accepts jobs that its limits then hold back for good."""
    if verdict is None:
        return answer
    if verdict.fits is None:
        return f"{answer}\nSlipway cannot tell whether it would start: {verdict.text}."
    if not verdict.fits:
        return f"{answer}\nBut Slipway finds that it cannot run: {verdict.text}."
    return f"{answer}\nSlipway's own check: {start_in_words(verdict)} {findings(verdict)}".strip()
