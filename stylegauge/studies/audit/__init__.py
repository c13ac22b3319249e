"""The audit of style transfer systems."""
