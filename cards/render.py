"""Filling a card's template."""

from functools import cache
from importlib import resources

import jinja2
from huggingface_hub import CardData

from stylegauge.cards.citations import bibtex
from stylegauge.cards.terms import terms_of
from stylegauge.text.escaping import markdown

TAGS = ["stylegauge", "text-style"]
# What a card's example loads. Publishing puts the repository's id there.
PLACEHOLDER = "PATH_OR_ID"
_OVERLAP_PAPER = (
    "Liu, Du, Xu and He, *Style or Content? Evaluating Style Classifiers with Controlled "
    "Content Overlap*"
)


@cache
def _environment() -> jinja2.Environment:
    """It keeps the compiled templates."""
    templates = resources.files("stylegauge.cards") / "templates"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(templates)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["bibtex"] = bibtex
    environment.filters["md"] = markdown
    environment.filters["terms"] = terms_of
    environment.filters["count"] = "{:,}".format
    environment.filters["percent"] = "{value:.1%} ({low:.1%} to {high:.1%})".format_map
    environment.filters["share"] = "{:.0%}".format
    environment.filters["interval"] = "{value:.1f} ({low:.1f} to {high:.1f})".format_map
    return environment


def render(template: str, metadata: CardData, **values: object) -> str:
    """Templates pass users' text through the `md` filter, so that it stays text."""
    body = _environment().get_template(template).render(overlap_paper=_OVERLAP_PAPER, **values)
    return f"---\n{metadata.to_yaml()}\n---\n\n{body.rstrip()}\n"
