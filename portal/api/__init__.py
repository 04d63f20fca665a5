"""The JSON API under /api/v1/. It calls what the pages call, and adds no logic of its own."""
