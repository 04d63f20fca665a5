"""Whether the server takes a job, which queue it ends up in, and whether it can run there."""
