"""Django's admin is for the admin role, and has no sign-in page of its own."""

from typing import Any

from django.contrib import admin
from django.contrib.admin import apps
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


class AdminSite(admin.AdminSite):
    site_header = site_title = "Slipway"

    def has_permission(self, request: HttpRequest) -> bool:
        from apps_catalog.roles import is_admin  # this module is read before models can be

        return is_admin(request.user)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The middleware has sent a visitor to the portal's sign-in page before this runs."""
        if not self.has_permission(request):
            raise PermissionDenied("This page is for admins.")
        return redirect("admin:index")


class AdminConfig(apps.AdminConfig):
    default_site = f"{__name__}.AdminSite"
