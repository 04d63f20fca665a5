"""The commands of `slipway` that belong to the portal, one to a module."""
