"""How often clusters are asked what they have."""

from portal.settings.environment import env

SLIPWAY_INVENTORY_SECONDS: float = env.float("SLIPWAY_INVENTORY_SECONDS", 60)
SLIPWAY_ACCOUNTS_SECONDS: float = env.float("SLIPWAY_ACCOUNTS_SECONDS", 900)
# The least time between one user's questions to a scheduler.
SLIPWAY_ASK_SECONDS: float = env.float("SLIPWAY_ASK_SECONDS", 5)
