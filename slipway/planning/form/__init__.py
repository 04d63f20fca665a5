"""Forms: fields, built-in fields, dynamic rules and validation."""
