"""`quality`: the probability that a person accepts a rewrite. docs/quality.md has its design."""
