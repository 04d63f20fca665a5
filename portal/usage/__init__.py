"""What sessions really use: reading their jobs' samples, and showing them on the cards."""
