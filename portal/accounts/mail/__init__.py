"""Mail to users: the outbox that a worker empties, and the page where they choose."""
