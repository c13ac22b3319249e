"""A judge of any style, learned from a few texts that have it."""

FOLDS = 5
