"""Grid Engine: Sun's and its heirs."""
