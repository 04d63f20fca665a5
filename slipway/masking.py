"""Taking a user's passwords out of a Plan."""

import json
import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from slipway.form.model import Form
from slipway.plan import MASK, Plan


def masker(form: Form | None) -> Callable[[str], str]:
    """Hides the form's passwords in any text, also where they were quoted or escaped."""
    spellings = {
        spelling
        for field in (form.fields if form else ())
        if field.widget == "password_field" and field.value.strip()
        for spelling in _spellings(field.value)
    }
    if not spellings:
        return str
    pattern = re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))
    return lambda text: pattern.sub(MASK, text)


def _spellings(password: str) -> list[str]:
    return [
        password,
        password.strip(),
        shlex.quote(password),
        quote(password, safe=""),
        json.dumps(password)[1:-1],
        json.dumps(password, ensure_ascii=False)[1:-1],
        password.replace("'", "''"),
        password.replace("'", "'\\''"),
        re.sub(r"([^\w.,:+/@\n-])", r"\\\1", password),  # Ruby's shellescape
    ]


def masked(plan: Plan) -> Plan:
    form = plan.form
    secret = (
        {f.name for f in form.fields if f.widget == "password_field" and f.value} if form else ()
    )
    if not form or not secret:
        return replace(plan, files=())
    mask = masker(form)

    def throughout(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: throughout(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(throughout, value))
        return mask(value) if isinstance(value, str) else value

    # A template may have encoded a password past recognition, so all that it fed is hidden whole.
    fed = {word.text for word in plan.words if not set(word.origin.fields).isdisjoint(secret)}
    words = tuple(
        replace(word, text=MASK if word.text in fed else mask(word.text)) for word in plan.words
    )
    command = plan.command and replace(
        plan.command,
        argv=tuple(MASK if word in fed else mask(word) for word in plan.command.argv),
        stdin=plan.command.stdin and MASK,  # a submit description has escapes of its own
        environment=dict.fromkeys(plan.command.environment, MASK),
    )
    fields = tuple(
        replace(f, value=MASK, attributes={}) if f.name in secret else f for f in form.fields
    )
    native = plan.native
    if isinstance(native, list):
        native = [MASK if word in fed else word for word in native]
    return replace(
        plan,
        form=replace(form, fields=fields),
        submit_yaml=None,
        native=throughout(native),
        command=command,
        words=words,
        script=throughout(plan.script),
        files=(),
        output="",
        diagnostics=tuple(
            replace(found, message=mask(found.message), fix=throughout(found.fix), replacement=None)
            for found in plan.diagnostics
        ),
    )
