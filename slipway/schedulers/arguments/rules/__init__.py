"""Mistakes in the arguments that a scheduler is given."""


def example(*native: str, script: str = "") -> dict[str, str]:
    """An app whose submit file has these `native` items, after the lines in `script`."""
    items = "".join(f'    - "{item}"\n' for item in native)
    return {"submit.yml": f"script:\n{script}" + (f"  native:\n{items}" if native else "")}
