"""`rubric`: a language model gives the ratings that people give. docs/rubric.md describes it."""
