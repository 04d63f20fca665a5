import json

from django import template

from slipway.checks.report import Found

register = template.Library()


@register.filter
def as_json(found: Found) -> str:
    return json.dumps(found.as_json())
