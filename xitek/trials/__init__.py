"""Compare the wheat model with measured field trials, and calibrate it on them."""
