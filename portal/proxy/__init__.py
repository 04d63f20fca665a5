"""Connecting to running sessions."""
