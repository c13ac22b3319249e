"""The editor, which replaces a few phrases of a sentence."""
