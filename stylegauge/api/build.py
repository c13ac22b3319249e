"""`stylegauge.build_…`."""

import os
from collections.abc import Iterable
from typing import Any

from stylegauge.api.output import expanded
from stylegauge.arguments import (
    Alphas,
    Names,
    PathLike,
    PathOrRows,
    checked,
    listed,
)


def _options(
    grid: tuple[Any, Any, str, int], language: Any, licence: str | None, model: PathLike | None
) -> Any:
    from stylegauge.builders.options import Options
    from stylegauge.builders.samplers.overlap import Grid

    chosen = Grid.of(listed(grid[0]), listed(grid[1]), *grid[2:])
    if model is None:
        return Options(chosen, listed(language), licence)
    from stylegauge.inference.sentence_encoder import SentenceEncoder

    encoder = SentenceEncoder(model, trust_remote_code=False)
    return Options(chosen, listed(language), licence, encoder.embed, encoder.name)


@checked
def build_bible(
    out: PathLike,
    *,
    source: PathLike = "builtin",
    style: Names = None,
    alpha: Alphas = None,
    k: int | Iterable[int] | None = None,
    order: str = "given",
    seed: int = 0,
    normalise: bool = True,
    embedding_model: PathLike | None = None,
    language: Names = None,
    license: str | None = None,
) -> dict[str, Any]:
    """Build the parallel Bible datasets into `out`, and return the folder's manifest.

    `source` is "builtin", "ebible" or a folder. `alpha` and `k` default to the paper's grid.
    """
    from stylegauge.builders.corpora.bible import builder

    options = _options((alpha, k, order, seed), language, license, embedding_model)
    return builder.build_bible(source, listed(style), options, normalise, expanded(out))


@checked
def build_parallel(
    path: PathOrRows,
    out: PathLike,
    *,
    config: str | None = None,
    style: Names = None,
    id: str | None = None,
    text: str | None = None,
    label: str | None = None,
    topic: str | None = None,
    keep: Names = None,
    to: str | None = None,
    alpha: Alphas = None,
    k: int | Iterable[int] | None = None,
    order: str = "subject",
    seed: int = 0,
    embedding_model: PathLike | None = None,
    language: Names = None,
    license: str | None = None,
) -> dict[str, Any]:
    """Build the overlap and transfer datasets of your own parallel text. Returns the manifest.

    `path` is a table, a folder, a Hub id, or the rows themselves: a list of dicts, a dict of
    lists, a DataFrame, a Dataset or a DatasetDict.
    """
    from stylegauge.builders.corpora.bible import builder
    from stylegauge.builders.corpora.bible.sources import holds_bibles
    from stylegauge.builders.corpora.custom import corpus, parallel

    options = _options((alpha, k, order, seed), language, license, embedding_model)
    is_plain = not any((config, id, text, label, topic, keep, to))
    if (
        is_plain
        and isinstance(path, str | os.PathLike)
        and expanded(path).is_dir()
        and holds_bibles(expanded(path))
    ):
        return builder.build_bible(
            expanded(path), listed(style), options, True, expanded(out), False
        )
    columns = corpus.Columns(listed(style), id, text, label, topic, listed(keep))
    return parallel.build_parallel(path, config, columns, to, options, expanded(out))


@checked
def build_labelled(
    path: PathOrRows,
    out: PathLike,
    *,
    config: str | None = None,
    text: str | None = None,
    label: str | None = None,
    style: Names = None,
    id: str | None = None,
    keep: Names = None,
    seed: int = 0,
    language: Names = None,
    license: str | None = None,
) -> dict[str, Any]:
    """Build a dataset of text and label, from what `build_parallel` reads. Returns the manifest."""
    from stylegauge.builders.corpora.custom import corpus, labelled

    options = _options((None, None, "given", seed), language, license, None)
    columns = corpus.Columns(listed(style), id, text, label, None, listed(keep))
    return labelled.build_labelled(path, config, columns, options, expanded(out))


@checked
def build_yelp(out: PathLike, *, source: PathLike | None = None) -> dict[str, Any]:
    """Build the Yelp dataset into `out`, from a download or a folder. Returns the manifest."""
    from stylegauge.builders.corpora import yelp

    return yelp.build_yelp(None if source is None else expanded(source), expanded(out))
