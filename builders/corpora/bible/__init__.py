"""The parallel Bible corpus."""
