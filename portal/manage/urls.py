from django.urls import include, path

from portal.manage.views import app, audit_log, catalog, imports, usage

app_name = "manage"
_routes = [
    path("", catalog.overview, name="catalog"),
    path("banner/", catalog.post_banner, name="banner"),
    path("apps/<str:slug>/", app.settings, name="app"),
    path("apps/<str:slug>/pin/", app.pin, name="pin"),
    path("apps/<str:slug>/versions/<int:number>/site-access/", app.site_access, name="site_access"),
    path("import/", imports.import_apps, name="import"),
    path("git-hosts/", imports.set_git_hosts, name="git_hosts"),
    path("usage/", usage.page, name="usage"),
    path("audit/", audit_log.search, name="audit"),
]
urlpatterns = [path("manage/", include(_routes))]
