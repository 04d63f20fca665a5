"""Who uses a Slurm cluster now, and under which limits."""
