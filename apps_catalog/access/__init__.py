"""Who may do what, and what apps and their files may be called."""
