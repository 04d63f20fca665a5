"""The Django project: accounts, launching, sessions, the proxy and the API."""
