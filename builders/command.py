"""`stylegauge.build_…`."""

import os
from collections.abc import Callable
from functools import cache

from stylegauge.arguments import expanded, listed
from stylegauge.builders.corpora import CORPORA
from stylegauge.builders.options import (
    BibleOptions,
    CorpusOptions,
    LabelledOptions,
    ParallelOptions,
)
from stylegauge.cards.records import DatasetManifest
from stylegauge.options import takes


def summaries() -> dict[str, str]:
    """What `stylegauge build` lists. Each NAME is a function `stylegauge.build_NAME` too."""
    return {
        "bible": "Parallel Bibles, with a config for each overlap α and number of styles k.",
        "parallel": "Your own parallel text, for the overlap study and for transfer.",
        "labelled": "Your own text and labels, not aligned: for judges and transfer training.",
        **{name: f"{corpus.title}." for name, corpus in CORPORA.items()},
    }


@takes(BibleOptions)
def build_bible(options: BibleOptions) -> DatasetManifest:
    """Build the parallel Bible datasets into `out`, and return the folder's manifest.

    `source` is "builtin", "ebible" or a folder. `alpha` and `k` default to the paper's grid.
    """
    from stylegauge.builders.corpora.bible import builder

    styles, out = listed(options.style), expanded(options.out)
    return builder.build_bible(options.source, styles, options, options.normalise, out)


@takes(ParallelOptions)
def build_parallel(options: ParallelOptions) -> DatasetManifest:
    """Build the overlap and transfer datasets of your own parallel text. Returns the manifest.

    `path` is a table, a folder, a Hub id, or the rows themselves: a list of dicts, a dict of
    lists, a DataFrame, a Dataset or a DatasetDict.
    """
    from stylegauge.builders.corpora.bible import builder
    from stylegauge.builders.corpora.bible.sources import holds_bibles
    from stylegauge.builders.corpora.custom import parallel

    path, out, columns = options.path, expanded(options.out), options.columns(options.topic)
    of_tables = (columns.id, columns.text, columns.label, columns.topic, columns.keep)
    if (
        not any((options.config, options.to, *of_tables))
        and isinstance(path, str | os.PathLike)
        and expanded(path).is_dir()
        and holds_bibles(expanded(path))
    ):
        return builder.build_bible(expanded(path), columns.styles, options, True, out, False)
    return parallel.build_parallel(options, columns, out)


@takes(LabelledOptions)
def build_labelled(options: LabelledOptions) -> DatasetManifest:
    """Build a dataset of text and label, from what `build_parallel` reads. Returns the manifest.

    With `topic` or `find_topics`, it also has the α configs for `overlap`, and `cross_topic`.
    """
    from stylegauge.builders.corpora.custom import labelled

    return labelled.build_labelled(options, options.columns(options.topic), expanded(options.out))


@cache
def corpus_builder(name: str) -> Callable[..., DatasetManifest]:
    """`stylegauge.build_NAME`, for a named corpus."""

    def build(options: CorpusOptions) -> DatasetManifest:
        from stylegauge.builders.named_corpus import build_corpus

        source = None if options.source is None else expanded(options.source)
        return build_corpus(name, source, expanded(options.out))

    build.__module__, build.__name__, build.__qualname__ = "stylegauge", *[f"build_{name}"] * 2
    build.__doc__ = (
        f"{CORPORA[name].title}.\n\n"
        "Builds it into `out`, from a download or from `source`. Returns the manifest."
    )
    return takes(CorpusOptions)(build)
