"""The Jinja worker. All here runs inside the sandbox, never in the portal."""
