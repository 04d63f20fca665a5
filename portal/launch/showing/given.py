"""The values as the submit template received them."""

from collections.abc import Iterable
from html import escape

from django.utils.html import strip_tags
from django.utils.safestring import SafeString

from slipway.plan import MASK, Plan

_Row = tuple[str, str, str, str]


def given(plan: Plan, *, for_author: bool) -> list[_Row]:
    """Authors know a field by its name, and researchers by its label."""
    fields = plan.form.fields if plan.form else ()
    secret = {each.name for each in fields if each.widget == "password_field" and each.value}
    labels = {} if for_author else {each.name: strip_tags(each.label) for each in fields}
    return [
        (x.name, labels.get(x.name, ""), MASK if x.name in secret else x.shown, x.type)
        for x in plan.given
    ]


def given_rows(rows: Iterable[_Row]) -> SafeString:
    """Joined here: every keystroke redraws them all, which the template language does slowly."""
    tags = []
    for name, label, shown, kind in rows:
        name = escape(name)
        heading = escape(label) or f"<code>{name}</code>"
        tags.append(
            f'<tr class="piece" data-fields="{name}"><td>{heading}</td>'
            f"<td><code>{escape(shown)}</code></td><td>{escape(kind)}</td></tr>"
        )
    return SafeString("".join(tags))
