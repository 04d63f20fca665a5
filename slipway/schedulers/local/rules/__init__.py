"""What an app may ask for that this machine does not give."""
