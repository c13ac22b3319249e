"""Dataset and model cards."""
