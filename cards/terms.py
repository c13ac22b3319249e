"""The licence and terms of a dataset's text, and what follows from them for things made of it."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import NotRequired, TypedDict, cast

from stylegauge.errors import UserError

# The Hub refuses a card with any other licence id.
HUB_LIST = "https://huggingface.co/docs/hub/repositories-licenses"
_IDS = """
    apache-2.0 mit openrail bigscience-openrail-m creativeml-openrail-m bigscience-bloom-rail-1.0
    bigcode-openrail-m openrail++ afl-3.0 artistic-2.0 bsl-1.0 bsd bsd-2-clause bsd-3-clause
    bsd-3-clause-clear c-uda cc cc0-1.0 cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0
    cc-by-sa-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nd-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0
    cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cdla-sharing-1.0 cdla-permissive-1.0
    cdla-permissive-2.0 wtfpl ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2 agpl-3.0 gfdl gpl
    gpl-2.0 gpl-3.0 lgpl lgpl-2.1 lgpl-3.0 isc h-research intel-research lppl-1.3c ms-pl apple-ascl
    apple-amlr mpl-2.0 odc-by odbl openmdw-1.0 osl-3.0 postgresql ofl-1.1 ncsa unlicense zlib pddl
    lgpl-lr deepfloyd-if-license fair-noncommercial-research-license llama2 llama3 llama3.1 llama3.2
    llama3.3 llama4 grok2-community gemma unknown other
"""
HUB_LICENCES = tuple(_IDS.split())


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
BIBLE_TERMS = Terms(
    license="public-domain",
    restriction=None,
    model_notice='The training text is from Bible translations in the public domain. "World '
    'English Bible" and "World Messianic Bible" are trademarks that altered text may not carry, '
    "and the King James Version is under letters patent in the United Kingdom.",
)
# The terms that --license stands for.
_BY_LICENCE = {terms["license"]: terms for terms in (PUBLIC_DOMAIN, YELP_TERMS)}


def licence_metadata(licence: str | None) -> LicenceMetadata:
    """The Hub takes a licence that it lacks as a named `other`."""
    if licence and licence not in HUB_LICENCES:
        return {"license": "other", "license_name": licence}
    return {"license": licence or "unknown"}


def check_licence(licence: str | None) -> None:
    """Refuse a --license that the Hub would refuse, and name the nearest that it takes."""
    if licence is None or licence in (*HUB_LICENCES, *_BY_LICENCE):
        return
    typed = "-".join(licence.lower().split())
    versions = [known for known in HUB_LICENCES if typed in (known, known.rpartition("-")[0])]
    nearest = versions or get_close_matches(typed, HUB_LICENCES)
    raise UserError(
        f"--license takes an id from the Hub's list ({HUB_LIST}), not {licence!r}. Give "
        f"{' or '.join(nearest) or 'one such as cc-by-4.0'}, or give other and name the licence "
        "in the card."
    )


def terms_of(dataset: Mapping[str, object] | None) -> Terms:
    """`dataset` is a dataset's manifest, or what a model or a study records of it."""
    dataset = dataset or {}
    licence = cast(str | None, dataset.get("license"))
    unknown = "stylegauge cannot tell whether its text may be shared"
    return (
        cast(Terms | None, dataset.get("terms"))
        or _BY_LICENCE.get(licence)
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
