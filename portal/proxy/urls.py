from django.urls import include, path

from portal.proxy import sharing, views

app_name = "connect"
_of_one_session = [
    path("", views.open_session, name="open"),
    path("desktop/", views.desktop, name="desktop"),
    path("warnings/", views.warnings, name="warnings"),
    path("watch/", views.watch, name="watch"),
    path("ticket/", views.ticket, name="ticket"),
    path("sharing/", sharing.sharing, name="sharing"),
    path("share/", sharing.share, name="share"),
    path("revoke/", sharing.revoke, name="revoke"),
]
urlpatterns = [path("connect/<uuid:session_id>/", include(_of_one_session))]
