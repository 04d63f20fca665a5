"""Jobs as detached processes of this machine, for one person without a cluster."""
