"""Mistakes in a request to Torque."""
