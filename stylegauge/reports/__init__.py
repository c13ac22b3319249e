"""Results as figures, tables and HTML."""
