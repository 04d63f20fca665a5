"""Choosing the sets of values that a form is tried with."""
