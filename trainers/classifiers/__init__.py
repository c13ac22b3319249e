"""The kinds of style classifier."""
