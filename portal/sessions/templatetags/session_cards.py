from datetime import UTC, datetime
from urllib.parse import quote

from django import template
from django.template.defaultfilters import date, filesizeformat, pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from portal.core.site import current_site
from portal.sessions.models import Session
from slipway.model.wording import duration_in_words
from slipway.runners.base import FolderUsage

register = template.Library()


@register.filter
def time_left(seconds: int) -> str:
    return duration_in_words(seconds - seconds % 60) if seconds >= 60 else "less than a minute"


@register.filter
def duration(seconds: float) -> str:
    return time_left(int(seconds)) if seconds >= 60 else duration_in_words(int(seconds))


@register.filter
def local_time(moment: datetime | float) -> str:
    """A script puts it into the reader's time zone. A number is Unix time."""
    if not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment, UTC)
    text = date(timezone.localtime(moment), "j M, H:i T")
    return format_html('<local-time datetime="{}">{}</local-time>', moment.isoformat(), text)


@register.filter
def cluster_title(name: str) -> str:
    cluster = current_site().cluster_of_sessions(name)
    return cluster.title if cluster else name


@register.filter
def amount(usage: FolderUsage) -> str:
    text = f"{usage.files:,} file{pluralize(usage.files)} ({filesizeformat(usage.size)})"
    return text if usage.is_whole else f"at least {text}"


@register.filter
def path_in_query(path: str) -> str:
    """With the very bytes of a name that is not UTF-8."""
    return quote(path, errors="surrogateescape")


@register.simple_tag
def relaunch_url(session: Session, how: str = "relaunch") -> str:
    """The app's form with this session's values; for a session of a draft, that draft's form."""
    query = {how: str(session.pk)}
    if session.sub_app:
        query["sub_app"] = session.sub_app
    if not session.version.is_published:
        query["version"] = str(session.version_id)
    return reverse("launch:form", args=[session.version.app.slug], query=query)
