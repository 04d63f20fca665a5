"""The values as the submit template received them."""

from collections.abc import Iterable
from html import escape

from django.utils.safestring import SafeString

from slipway.plan import MASK, Plan

_Row = tuple[str, str, str]


def given(plan: Plan) -> list[_Row]:
    fields = plan.form.fields if plan.form else ()
    secret = {each.name for each in fields if each.widget == "password_field" and each.value}
    return [(x.name, MASK if x.name in secret else x.shown, x.type) for x in plan.given]


def given_rows(rows: Iterable[_Row]) -> SafeString:
    """Joined here: every keystroke redraws them all, which the template language does slowly."""
    tags = []
    for name, shown, kind in rows:
        name = escape(name)
        tags.append(
            f'<tr class="piece" data-fields="{name}"><td><code>{name}</code></td>'
            f"<td><code>{escape(shown)}</code></td><td>{escape(kind)}</td></tr>"
        )
    return SafeString("".join(tags))
