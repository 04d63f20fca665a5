"""Mistakes in the shell scripts of a job."""
