"""The sandboxed processes in which templates run."""
