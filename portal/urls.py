"""Each package names its own routes in full, from the root."""

from django.contrib import admin
from django.urls import include, path

from portal.settings.packages import PACKAGES

urlpatterns = [
    *(path("", include(f"{package}.urls")) for package in PACKAGES),
    path("admin/", admin.site.urls),
]

handler404 = "portal.core.error_pages.not_found"
handler500 = "portal.core.error_pages.failed"
