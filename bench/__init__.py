"""Times Slipway beside what it replaces. Run it with `make bench`."""
