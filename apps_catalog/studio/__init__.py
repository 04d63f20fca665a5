"""The pages where authors build, check and publish apps."""
