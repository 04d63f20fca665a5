from typing import Any

from django import template

from portal.sessions.models import Session
from portal.usage import gauges
from portal.usage.models import Usage

register = template.Library()
register.filter("size", gauges.bytes_in_words)


@register.inclusion_tag("usage/card.html")
def usage_of(session: Session) -> dict[str, Any]:
    if not (usage := Usage.of(session)):
        return {"session": session}
    shown = {"gauges": gauges.gauges(usage), "seconds": int(usage.seconds or 0)}
    return {"session": session, "usage": usage, **shown}
