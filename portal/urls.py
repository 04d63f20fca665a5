"""Each package names its own routes in full, from the root."""

from django.contrib import admin
from django.urls import include, path

from portal.sessions import pauses
from portal.settings.packages import PACKAGES

# Pauses are stored by a higher layer than the Clusters page, so they are passed in.
_VIEW_ARGUMENTS = {"portal.clusters": {"pauses": pauses.by_cluster}}

urlpatterns = [
    path("studio/", include("apps_catalog.studio.urls")),
    *(
        path("", include(f"{package}.urls"), _VIEW_ARGUMENTS.get(package, {}))
        for package in PACKAGES
    ),
    path("admin/", admin.site.urls),
]

handler404 = "portal.core.error_pages.not_found"
handler500 = "portal.core.error_pages.failed"
