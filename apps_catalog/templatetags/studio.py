import json

from django import template

from slipway.checks.report import Occurrence

register = template.Library()


@register.filter
def as_json(found: Occurrence) -> str:
    return json.dumps(found.as_json())
