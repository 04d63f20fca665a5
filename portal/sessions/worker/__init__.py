"""What a Celery worker does for sessions. Only this code calls a scheduler about them."""
