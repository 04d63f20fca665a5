"""Whether a cluster has what a job asks for, for every scheduler."""
