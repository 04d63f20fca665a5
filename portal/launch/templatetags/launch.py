"""`{% load launch %}`: filters for the Catalog, forms and Plans."""

from django import template

from portal.launch.display.code import code_lines
from portal.launch.display.icons import nearest_icon

register = template.Library()
register.filter(code_lines)
register.filter(nearest_icon)
