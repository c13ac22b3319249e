"""`quality`: the probability that a person accepts a rewrite. docs/methods.md has its design."""
