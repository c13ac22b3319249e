"""Whether a classifier's predictions follow the topic."""
