from django.urls import path

from portal.launch.views import (
    app_files,
    ask,
    catalog,
    favicon,
    form,
    path_selector,
    presets,
    right_size,
    sooner,
)

app_name = "launch"
urlpatterns = [
    path("favicon.ico", favicon.favicon, name="favicon"),
    path("", catalog.catalog, name="catalog"),
    path("apps/<str:slug>/", form.form, name="form"),
    path("apps/<str:slug>/preview/", form.preview, name="preview"),
    path("apps/<str:slug>/suggestions/", sooner.on_form, name="suggestions"),
    path("apps/<str:slug>/right-size/", right_size.button, name="right_size"),
    path("apps/<str:slug>/launch/", form.launch, name="submit"),
    path("apps/<str:slug>/launch-in-one-click/", form.launch_in_one_click, name="one_click"),
    path("apps/<str:slug>/paths/", path_selector.paths, name="paths"),
    path("apps/<str:slug>/presets/", presets.save_preset, name="save_preset"),
    path("apps/<str:slug>/presets/delete/", presets.delete_preset, name="delete_preset"),
    path("apps/<str:slug>/share/", presets.share, name="share"),
    path("apps/<str:slug>/tile/", catalog.tile, name="tile"),
    path("apps/<str:slug>/icon/", app_files.icon, name="icon"),
    path("apps/<str:slug>/form.js", app_files.script, name="script"),
    path("sessions/<uuid:session_id>/waiting/", sooner.on_card, name="waiting"),
    path("clusters/ask/", ask.ask, name="ask"),
    path("clusters/answer/", ask.answer, name="answer"),
]
