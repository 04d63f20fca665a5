"""Running the portal's processes: all together for one person, or one by one at a site."""
