"""Runners run commands and touch files as one user."""
