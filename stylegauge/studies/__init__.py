"""Studies: they train and measure, and return plain results."""
