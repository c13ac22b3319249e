"""Several audits in one table."""
