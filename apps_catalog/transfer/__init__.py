"""Importing apps into the catalog, and exporting them from it."""
