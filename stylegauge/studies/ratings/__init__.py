"""Packets of outputs for people to rate."""
