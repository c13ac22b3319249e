"""The kinds of style transfer system."""
