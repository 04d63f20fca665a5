"""Finds mistakes in a form or a template without running it."""
