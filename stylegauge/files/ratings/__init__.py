"""People's ratings, from tables of any kind: a record per line, with its place for messages."""

from stylegauge.files.ratings.columns import ASPECTS, FURTHER, THREE_ASPECTS, Naming
from stylegauge.files.ratings.reading import Line, RatingFiles, read_ratings
from stylegauge.files.ratings.scale import Scale

__all__ = [
    "ASPECTS",
    "FURTHER",
    "THREE_ASPECTS",
    "Line",
    "Naming",
    "RatingFiles",
    "Scale",
    "read_ratings",
]
