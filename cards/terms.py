"""The terms of a dataset's text, and what follows from them for things made of it."""

from collections.abc import Mapping
from typing import Any

PUBLIC_DOMAIN, YELP_TERMS = "public-domain", "yelp-terms"


def licence_metadata(licence: str | None) -> dict[str, Any]:
    """The Hub has no id for our two, and takes them as named `other` licences."""
    if licence in (PUBLIC_DOMAIN, YELP_TERMS):
        return {"license": "other", "license_name": licence}
    return {"license": licence or "unknown"}


def model_licence(record: Mapping[str, Any]) -> dict[str, Any]:
    if record["dataset"].get("license") == PUBLIC_DOMAIN and not record.get("pretrained"):
        return {"license": "mit"}
    return {"license": "other", "license_name": "terms-of-its-sources"}


def restriction(dataset: Mapping[str, Any] | None) -> str | None:
    """Why this dataset's text must not be made public unasked, or None where it may."""
    licence = (dataset or {}).get("license")
    if licence == PUBLIC_DOMAIN:
        return None
    if licence == YELP_TERMS:
        return "Yelp's terms restrict redistribution of its reviews"
    return "stylegauge cannot tell whether its text may be shared"


def model_restriction(record: Mapping[str, Any]) -> str | None:
    """A model holds words of its text, which matters where that text may be confidential."""
    dataset = record["dataset"]
    return None if dataset.get("license") == YELP_TERMS else restriction(dataset)
