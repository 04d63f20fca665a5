"""What every other part of the portal needs: the site, the data folder, the queue and errors."""
