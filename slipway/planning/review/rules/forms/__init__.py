"""Mistakes in a form."""
