"""What every other part of the portal needs: the site, the queue and shared plumbing."""
