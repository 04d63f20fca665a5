"""PBS Professional and OpenPBS, with what Torque has in common with them."""
