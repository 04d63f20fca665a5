"""What each cluster has."""
