"""`{% load launch %}`: filters for the Catalog and forms."""

from django import template

from portal.launch.showing.icons import nearest_icon

register = template.Library()
register.filter(nearest_icon)
