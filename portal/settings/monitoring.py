from portal.settings.environment import env

SLIPWAY_METRICS_TOKEN: str = env.str("SLIPWAY_METRICS_TOKEN", "")

# Touched whenever beat sends a task or a worker takes one: about once a second.
SLIPWAY_HEARTBEAT_FILE: str = env.str("SLIPWAY_HEARTBEAT_FILE", "")
