from django.urls import path

from portal.monitoring import health

app_name = "monitoring"
urlpatterns = [
    path("healthz", health.alive, name="alive"),
    path("readyz", health.ready, name="ready"),
]
