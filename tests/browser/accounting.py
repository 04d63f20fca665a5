"""A cluster on which root has accounts and QoS to choose from."""

MANY_LAUNCHES = {
    f"SLIPWAY_LIMIT_{name}": "100" for name in ("LAUNCHES_PER_MINUTE", "LIVE_SESSIONS")
}


def cluster_with_accounts(slurm):
    """Adds the accounts `chem` and `phys` for good, and gives the text of the cluster's file."""
    slurm.add_qos("high")
    slurm.add_user("root", "chem")
    slurm.add_user("root", "phys", QOS="high,normal")
    return (slurm.clusters / "slurm.yml").read_text()
