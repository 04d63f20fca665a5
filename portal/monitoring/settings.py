from portal.settings.environment import env

SLIPWAY_METRICS_TOKEN: str = env.str("SLIPWAY_METRICS_TOKEN", "")
