"""Files from a form's file fields. A field's value is the path that its file gets in the job."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import IO

from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.limits import Limits
from slipway.plan import Plan, StagedFile

_LONGEST_NAME = 100


def place_of(field_name: str, file_name: str) -> str:
    """Inside the session folder, and safe in a script that does not quote it."""
    return f"uploads/{_plain(field_name)}/{_plain(file_name)}"


def with_uploads(plan: Plan, files: Mapping[str, IO[bytes]], limits: Limits) -> Plan:
    """The Plan with these files, by field name, among those to stage. Raises `Refused`."""
    staged = []
    room = limits.upload_bytes
    for field in plan.form.fields if plan.form else ():
        place = field.value.removeprefix(f"{plan.folder}/")
        if field.widget != "file_field" or place != place_of(field.name, place.split("/")[-1]):
            continue
        if field.name not in files:
            message = f"The file for {field.label} did not arrive."
            raise Refused(Diagnostic("upload", "error", message, "Choose it again."))
        content = files[field.name].read(room + 1)
        room -= len(content)
        if room < 0:
            raise Refused(upload_refusal(limits))
        staged.append(StagedFile(place, 0o600, content))
    return replace(plan, files=(*plan.files, *staged))


def upload_refusal(limits: Limits) -> Diagnostic:
    return limits.exceeded("upload_bytes", "The size of the chosen files")


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name)[-_LONGEST_NAME:].lstrip(".-") or "file"
