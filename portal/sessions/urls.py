from django.urls import path

from portal.sessions.views import cards, folder, more_time, oversight, reports, sections

app_name = "sessions"
urlpatterns = [
    path("sessions/", cards.listing, name="list"),
    path("sessions/<uuid:session_id>/", cards.detail, name="detail"),
    path("sessions/<uuid:session_id>/cancel/", cards.cancel, name="cancel"),
    path("sessions/<uuid:session_id>/remove/", cards.remove, name="remove"),
    path("sessions/<uuid:session_id>/add-an-hour/", more_time.add_an_hour, name="add_an_hour"),
    path("sessions/<uuid:session_id>/keep/", more_time.keep, name="keep"),
    path("sessions/<uuid:session_id>/last-lines/", sections.last_lines, name="last_lines"),
    path("sessions/<uuid:session_id>/log/", sections.log, name="log"),
    path("sessions/<uuid:session_id>/command/", sections.command, name="command"),
    path("sessions/<uuid:session_id>/history/", sections.history, name="history"),
    path("sessions/<uuid:session_id>/notes/", sections.app_notes, name="notes"),
    path("sessions/<uuid:session_id>/files/", folder.listing, name="files"),
    path("sessions/<uuid:session_id>/download/", folder.download, name="download"),
    path("sessions/<uuid:session_id>/zip/", folder.download_zip, name="zip"),
    path("sessions/<uuid:session_id>/report/", reports.send, name="send_report"),
    path("sessions/reports/", reports.listing, name="reports"),
    path("sessions/reports/<uuid:session_id>/", reports.detail, name="report"),
    path("sessions/reports/<uuid:session_id>/close/", reports.close, name="close_report"),
    path("sessions/all/", oversight.search, name="all"),
    path("sessions/all/cancel/", oversight.cancel_many, name="cancel_many"),
    path("sessions/all/pause/", oversight.pause, name="pause"),
    path("sessions/all/<uuid:session_id>/", oversight.inspect, name="inspect"),
    path("sessions/all/<uuid:session_id>/cancel/", oversight.cancel, name="cancel_any"),
]
