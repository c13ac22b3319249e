"""The results in words, tables and figures."""
