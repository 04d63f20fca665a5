"""A runner runs commands and touches files as one user: this one, or another by sudo or ssh."""
