"""The engine: app files + cluster + values → Plan. It knows nothing of Django."""
