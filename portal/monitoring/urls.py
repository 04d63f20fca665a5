from django.urls import path

from portal.monitoring import health, metrics

app_name = "monitoring"
urlpatterns = [
    path("healthz", health.alive, name="alive"),
    path("readyz", health.ready, name="ready"),
    path("metrics", metrics.scrape, name="metrics"),
]
