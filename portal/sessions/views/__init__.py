"""The pages of a session's owner, and those of the admins."""
