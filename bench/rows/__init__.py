"""Each row is a module whose `measure(run)` yields lines of the table. Its docstring is its method."""
