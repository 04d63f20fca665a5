"""Storing, drafting and publishing the versions of apps."""
