"""Changing YAML where it stands, so that all the rest of its text stays as it was."""
