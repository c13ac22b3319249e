"""Training, for `accelerate launch` and for the studies."""
