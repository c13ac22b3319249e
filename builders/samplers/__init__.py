"""Ways to draw datasets of a chosen overlap from a corpus."""
