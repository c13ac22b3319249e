"""The report of the shortcut check."""
