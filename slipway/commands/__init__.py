"""The commands that need no portal: preview, check and diff."""
