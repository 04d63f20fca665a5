"""A scheduler turns a job into a command, and output into states. It runs nothing itself."""
