"""The admins' pages: the catalog, what is launched from it, and the audit log."""
