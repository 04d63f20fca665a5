"""Mistakes in a request to PBS."""

from slipway.schedulers.arguments.rules import example


def asking(*resource_lists: str) -> dict[str, str]:
    """An app that gives each of these to an -l."""
    return example(*(word for each in resource_lists for word in ("-l", each)))
