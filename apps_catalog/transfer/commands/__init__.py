"""The subcommands `slipway import` and `slipway export`."""
