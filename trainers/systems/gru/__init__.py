"""The GRU autoencoders of Tikhonov et al."""
