"""Editing and displaying the text that authors write."""
