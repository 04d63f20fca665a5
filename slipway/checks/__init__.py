"""Rules, one to a file, and exploring a form."""
