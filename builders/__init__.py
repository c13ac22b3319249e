"""Corpora as datasets."""
