"""Mistakes that only a Slurm job can hold."""
