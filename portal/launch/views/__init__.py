"""The routes of the Catalog and Launch pages. The logic that they share is one level up."""
