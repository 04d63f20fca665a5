v2:
  metadata:
    title: Trial Slurm
  login:
    host: slurm
  job:
    adapter: slurm
