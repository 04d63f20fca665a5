"""Mistakes in YAML, and in the keys of a submit file."""
