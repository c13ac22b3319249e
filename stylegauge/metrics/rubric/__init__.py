"""The metrics that ask a language model: `rubric` for ratings, and `preference` for choices."""
