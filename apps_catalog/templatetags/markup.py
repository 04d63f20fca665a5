"""`{% load markup %}` gives the filters `markdown`, `inline_markdown` and `sanitized`."""

from django import template
from django.template.defaultfilters import stringfilter

from apps_catalog.text import markup

register = template.Library()
register.filter("markdown", stringfilter(markup.markdown))
register.filter("inline_markdown", stringfilter(markup.inline_markdown))
register.filter("sanitized", stringfilter(markup.sanitized))
