"""Turns forms, Plans and apps into what the templates show."""
