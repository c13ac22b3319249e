"""The commits of the default models, with which the shipped weights and figures were made."""

from stylegauge.files.location import Location, locate

PINS = {
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": (
        "714eb0fa89d2f80546fda750413ed43d93601a13"
    ),
    "distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
_SHORTEST_COMMIT = 7


def _names(location: Location, default: str) -> bool:
    """The Hub also takes its older names, which have no owner."""
    return not location.is_local and location.path in (default, default.rpartition("/")[2])


def pin_of(location: Location) -> str | None:
    """The commit of a default model that is named without a revision."""
    pins = (commit for default, commit in PINS.items() if _names(location, default))
    return None if location.revision else next(pins, None)


def is_default(model: str, default: str) -> bool:
    """Whether `model` is only another way to write `default`."""
    location = locate(model, "model")
    revision = location.revision or "main"
    is_pin = len(revision) >= _SHORTEST_COMMIT and PINS.get(default, "").startswith(revision)
    return model == default or (_names(location, default) and (revision == "main" or is_pin))
