"""The licence ids that the Hub accepts in a card. It refuses any other."""

from difflib import get_close_matches

from stylegauge.cards.terms import BY_LICENCE, LicenceMetadata
from stylegauge.errors import UserError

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


def licence_metadata(licence: str | None) -> LicenceMetadata:
    """The Hub takes a licence that it lacks as a named `other`."""
    if licence and licence not in HUB_LICENCES:
        return {"license": "other", "license_name": licence}
    return {"license": licence or "unknown"}


def check_licence(licence: str | None) -> None:
    """Refuse a --license that the Hub would refuse, and name the nearest that it takes."""
    if licence is None or licence in (*HUB_LICENCES, *BY_LICENCE):
        return
    typed = "-".join(licence.lower().split())
    versions = [known for known in HUB_LICENCES if typed in (known, known.rpartition("-")[0])]
    nearest = versions or get_close_matches(typed, HUB_LICENCES)
    raise UserError(
        f"--license takes an id from the Hub's list ({HUB_LIST}), not {licence!r}. Give "
        f"{' or '.join(nearest) or 'one such as cc-by-4.0'}, or give other and name the licence "
        "in the card."
    )
