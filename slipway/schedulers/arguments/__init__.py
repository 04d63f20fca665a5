"""Building and reading a command's arguments, for every scheduler."""
