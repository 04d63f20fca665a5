"""Mistakes in Jinja templates."""
