"""YAML as Ruby reads it, with the template line that made each value."""
