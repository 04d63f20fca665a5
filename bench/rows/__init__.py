"""Each row is a module with `measure(run)`, which yields lines. Its docstring is its method."""
