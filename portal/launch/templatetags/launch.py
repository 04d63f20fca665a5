"""`{% load launch %}`: filters for the Catalog, forms and Plans."""

from django import template

from portal.launch.showing.code import code_lines
from portal.launch.showing.icons import nearest_icon

register = template.Library()
register.filter(code_lines)
register.filter(nearest_icon)
