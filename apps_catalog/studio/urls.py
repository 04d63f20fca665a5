from django.urls import path

from apps_catalog.studio.views import editor, history, home, review

app_name = "studio"
urlpatterns = [
    path("", home.home, name="home"),
    path("apps/<str:slug>/", editor.editor, name="editor"),
    path("apps/<str:slug>/delete/", home.delete_app, name="delete_app"),
    path("apps/<str:slug>/history/", history.history, name="history"),
    path("drafts/<int:pk>/", editor.look, name="look"),
    path("drafts/<int:pk>/edit/", editor.edit, name="edit"),
    path("drafts/<int:pk>/check/", editor.check, name="check"),
    path("drafts/<int:pk>/complete/", editor.complete, name="complete"),
    path("drafts/<int:pk>/vouch/", editor.vouch, name="vouch"),
    path("drafts/<int:pk>/review/", review.review, name="review"),
    path("drafts/<int:pk>/review/check/", review.check_result, name="check_result"),
    path("drafts/<int:pk>/review/jobs/", review.job_changes, name="job_changes"),
    path("versions/<int:pk>/", history.version, name="version"),
    path("versions/<int:pk>/restore/", history.restore, name="restore"),
    path("versions/<int:pk>/download/", history.download, name="download"),
    path("versions/<int:pk>/patch/", history.patch, name="patch"),
    path("versions/<int:pk>/export/", history.export_for_ood, name="export_for_ood"),
]
