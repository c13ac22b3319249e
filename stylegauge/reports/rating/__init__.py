"""The files that raters get, and the key that they do not."""
