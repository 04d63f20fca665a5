from portal.settings.environment import env

# Ports of the portal's services besides those in its other settings, such as more web servers.
SLIPWAY_OWN_PORTS: list[int] = env.list("SLIPWAY_OWN_PORTS", int, [])
