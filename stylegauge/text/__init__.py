"""What can be told of texts without a model."""
