"""Who the users are, how they sign in, and which Unix account each one is."""
