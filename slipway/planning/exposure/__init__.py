"""How much of a stranger's text a field can take without a shell running some of it."""
