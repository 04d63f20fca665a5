"""Mistakes in a submit description."""

import json


def describing(key: str, value: str, script: str = "") -> dict[str, str]:
    """An app whose `native` has this line, after the lines in `script`."""
    return {"submit.yml": f"script:\n{script}  native:\n    {key}: {json.dumps(value)}\n"}
