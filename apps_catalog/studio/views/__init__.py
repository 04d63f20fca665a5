"""One module for each of the studio's pages."""
