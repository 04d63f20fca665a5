"""Rules about the values of a submit file."""
