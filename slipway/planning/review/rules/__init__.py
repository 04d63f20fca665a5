"""One rule to a file. Its examples are its tests and its page in the manual."""
