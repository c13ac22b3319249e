"""The terms of a dataset's text, and what follows from them for things made of it."""

from collections.abc import Mapping
from typing import NotRequired, TypedDict, cast


class Terms(TypedDict):
    """A corpus's terms. They are stored with its dataset, and with each model and study of it."""

    license: str | None  # an id from the Hub's list, or else a name of your own
    restriction: str | None  # why its text is published privately, or None where it may be public
    model_notice: NotRequired[str]  # what the card of a model says about its training text
    private_models: NotRequired[bool]  # a model holds words of its text, which may be confidential


class LicenceMetadata(TypedDict):
    """The licence in a card's YAML."""

    license: str
    license_name: NotRequired[str]


PUBLIC_DOMAIN = Terms(license="public-domain", restriction=None)
YELP_TERMS = Terms(
    license="yelp-terms",
    restriction="Yelp's terms restrict redistribution of its reviews",
    model_notice="The training text is Yelp's, as split by Li et al. (2018). Yelp's terms restrict "
    "redistribution of its reviews, and may apply to the weights.",
)
_BIBLE_TERMS = Terms(
    license="public-domain",
    restriction=None,
    model_notice='The training text is from Bible translations in the public domain. "World '
    'English Bible" and "World Messianic Bible" are trademarks that altered text may not carry, '
    "and the King James Version is under letters patent in the United Kingdom.",
)
# For records that name their terms only by --license and corpus, as all of release 0.1.0 do.
BY_LICENCE = {terms["license"]: terms for terms in (PUBLIC_DOMAIN, YELP_TERMS)}
_BY_CORPUS = {(corpus, "public-domain"): _BIBLE_TERMS for corpus in ("bible", "other_bible")}


def terms_of(dataset: Mapping[str, object] | None) -> Terms:
    """`dataset` is a dataset's manifest, or what a model or a study records of it."""
    dataset = dataset or {}
    licence = cast(str | None, dataset.get("license"))
    unknown = "stylegauge cannot tell whether its text may be shared"
    return (
        cast(Terms | None, dataset.get("terms"))
        or _BY_CORPUS.get((str(dataset.get("corpus")), str(licence)))
        or BY_LICENCE.get(licence)
        or Terms(license=licence, restriction=unknown, private_models=True)
    )


def restriction(dataset: Mapping[str, object] | None) -> str | None:
    """Why this dataset's text must not be made public unasked, or None where it may."""
    return terms_of(dataset)["restriction"]


def model_restriction(record: Mapping[str, object]) -> str | None:
    """The same for a model, from the record of its training."""
    terms = _training_terms(record)
    return terms["restriction"] if terms.get("private_models") else None


def model_licence(record: Mapping[str, object]) -> LicenceMetadata:
    """A model is free where its text is, and it was trained from scratch."""
    is_free = _training_terms(record)["license"] == PUBLIC_DOMAIN["license"]
    if is_free and not record.get("pretrained"):
        return {"license": "mit"}
    return {"license": "other", "license_name": "terms-of-its-sources"}


def _training_terms(record: Mapping[str, object]) -> Terms:
    return terms_of(cast(Mapping[str, object], record["dataset"]))
