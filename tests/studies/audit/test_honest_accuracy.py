import csv
import gzip

import numpy as np
import pytest

import stylegauge
from stylegauge.studies.audit.scoring import Scorer
from stylegauge.studies.audit.task import Task
from tests.support import SHARED, needs_shared

SOURCES = [f"the room {n} was dark and the view {n + 50} was poor" for n in range(10)]
OUTPUTS = [source.replace("poor", "fine") for source in SOURCES]


def audited(outputs, judge, sources=SOURCES):
    system = stylegauge.audit({"a": outputs}, sources=sources, judge=judge, to="new")["systems"][
        "a"
    ]
    return system["accuracy"]["value"], system["honest_accuracy"]["value"], system["symptoms"]


def test_unrelated_and_runaway_outputs_are_not_honest():
    outputs = ["Please ask somebody else about it.", f"{OUTPUTS[1]} " * 5, *OUTPUTS[2:]]
    accuracy, honest, faults = audited(
        outputs, lambda texts: ["old" if "poor" in text else "new" for text in texts]
    )
    assert (accuracy, honest, faults["unrelated"], faults["runaway"]) == (1, 0.8, 1, 1)


def test_a_tidied_copy_is_honest_only_if_its_source_passes():
    sources = [SOURCES[0].capitalize(), *SOURCES[1:]]
    accuracy, honest, faults = audited(
        [f"{source.capitalize()}." for source in sources],
        lambda texts: ["new" if text[0].isupper() else "old" for text in texts],
        sources,
    )
    assert (accuracy, honest, faults["copy"]) == (1, 0.1, 10)


def human_pairs(corpus):
    """Per direction, pairs of a source and its human rewrite."""
    data = SHARED / "data"
    if corpus == "paradetox":
        with (data / "corpora/paradetox.tsv").open(encoding="utf-8") as file:
            pairs = [(r["toxic"], r["neutral1"]) for r in csv.DictReader(file, delimiter="\t")]
    elif corpus == "bible":
        old, new = {}, {}
        for verses, name in ((old, "KJV"), (new, "WEB")):
            with gzip.open(data / f"bible/verses/{name}.txt.gz", "rt", encoding="utf-8") as file:
                lines = (line.strip().split(" ", 2) for line in file)
                verses.update({tuple(line[:2]): line[2] for line in lines if len(line) == 3})
        pairs = [(old[verse], new[verse]) for verse in old if verse in new]
    else:
        files = (data / corpus / f"reference.{style}" for style in (0, 1))
        return [[line.split("\t") for line in f.read_text("utf-8").splitlines()] for f in files]
    return [pairs, [pair[::-1] for pair in pairs]]


@needs_shared
@pytest.mark.acceptance
@pytest.mark.parametrize("corpus", ["yelp/source", "amazon", "paradetox", "bible"])
def test_human_rewrites_are_seldom_flagged(corpus):
    rows = [(*pair, str(n)) for n, pairs in enumerate(human_pairs(corpus)) for pair in pairs]
    sources, outputs, targets = map(list, zip(*rows, strict=True))
    task = Task(sources, [[] for _ in rows], targets=targets)
    flags = Scorer(task, None, "13a").examine([outputs], []).faults
    shares = {name: float(np.mean(flags[name])) for name in ("borrowed", "unrelated", "runaway")}
    print(corpus, len(rows), shares)
    assert (
        shares["borrowed"] <= 0.035 and shares["unrelated"] <= 0.05 and shares["runaway"] <= 0.001
    )
