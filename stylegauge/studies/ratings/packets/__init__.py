"""The files that raters get."""
