from django.urls import path

from portal.clusters import views

app_name = "clusters"
urlpatterns = [path("clusters/", views.clusters, name="list")]
