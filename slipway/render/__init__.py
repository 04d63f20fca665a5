"""Templates, run in a sandbox, and YAML that knows which template line made each value."""
