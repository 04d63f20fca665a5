"""Mistakes in ERB templates. Those that concern names and options hold for Jinja too."""
