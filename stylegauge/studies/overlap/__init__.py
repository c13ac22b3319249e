"""The content overlap study."""
