from django.urls import include, path

urlpatterns = [path("studio/", include("apps_catalog.studio.urls"))]
