"""Training the style transfer architectures of Tikhonov et al."""
