"""Writing stored versions out again."""
