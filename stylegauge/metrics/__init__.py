"""The metrics of an audit."""
