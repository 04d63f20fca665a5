"""What a field does to the job, in the builder's words."""

from dataclasses import dataclass

VALUE = "{value}"

# What a field can set: its words in the builder, and its place under `script`.
SETTINGS: dict[str, tuple[str, tuple[str, ...]]] = {
    "cores": ("cores", ("resources", "cores")),
    "memory": ("memory", ("resources", "memory")),
    "gpus": ("GPUs", ("resources", "gpus")),
    "gpu_type": ("the GPU type", ("resources", "gpu_type")),
    "nodes": ("nodes", ("resources", "nodes")),
    "features": ("node features", ("resources", "features")),
    "hours": ("hours", ("wall_time",)),
    "queue": ("the queue", ("queue_name",)),
    "account": ("the account", ("accounting_id",)),
    "argument": ("an argument", ("native",)),
    "environment": ("an environment variable", ("job_environment",)),
}


@dataclass(frozen=True)
class FieldConnection:
    """A field that is blank, not ticked or hidden by a rule sets nothing."""

    field: str
    sets: str  # a key of SETTINGS
    # What is set, with VALUE for the field's: "{value}G", "--comment {value}", or for a check box
    # a constant. Left blank, it is the value itself, GB for a number's memory, and 1 for a box.
    text: str = ""
    variable: str = ""  # the name of an environment variable
    when: str = ""  # a check box that must be ticked too
    while_hidden: bool = False  # it holds even while a rule hides the field

    @property
    def keys(self) -> tuple[str, ...]:
        return ("script", *SETTINGS[self.sets][1], *filter(None, [self.variable]))

    @property
    def parent_keys(self) -> tuple[str, ...]:
        """Those of the collection that its lines stand in."""
        return self.keys if self.sets == "argument" else self.keys[:-1]

    def __str__(self) -> str:
        what = f"sets {self.variable or SETTINGS[self.sets][0]}"
        if self.sets == "argument":
            what = f"adds {self.text}"
        elif self.sets == "gpus" and self.text.isdecimal():
            what = f"adds {self.text} GPU{'' if self.text == '1' else 's'}"
        elif self.text not in ("", VALUE):
            what += f" to {self.text}"
        ticked = self.when or ("" if VALUE in (self.text or VALUE) else self.field)
        return f"when {ticked} is ticked, {what}" if ticked else what
