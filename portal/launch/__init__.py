"""The Catalog and Launch pages."""
