"""`quality` with its real models, against the floors and the duplicate attack."""

import os

import numpy as np
import pytest

import stylegauge
from stylegauge.files.values import read_values
from stylegauge.judges.choice import internal_classifier, load_judge
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.scorer import score_runs
from stylegauge.studies.audit.attack import attack_steps, choose_donors
from stylegauge.studies.audit.floors import make_floors
from stylegauge.studies.audit.scoring import Scorer
from stylegauge.studies.audit.task_files import from_dataset
from tests.support import SHARED, needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared]
# None of these rows was rated, and the cheats that it was fitted on are made of other rows.
ROWS = {"yelp": [*range(400, 500), *range(900, 1000)], "paradetox": list(range(150))}


@pytest.fixture(scope="module")
def models(model_downloads):
    with pytest.MonkeyPatch.context() as patch:
        if kept := os.environ.get("QUALITY_CACHE"):  # saves minutes in a repeat
            patch.setenv("STYLEGAUGE_CACHE", kept)
        yield Models()


def mean_quality(models, task, corpus, runs):
    def chosen(values):
        return [values[row] for row in ROWS[corpus]]

    judge, texts = load_judge(None, task, None, False), map(chosen, (task.sources, task.targets))
    scored = score_runs(models, judge, list(map(chosen, runs.values())), *texts, ["en"])
    means = scored.scores["quality"]
    print(corpus, dict(zip(runs, means.mean(axis=1).round(3).tolist(), strict=True)))
    return dict(zip(runs, means.mean(axis=1), strict=True))


@pytest.mark.parametrize("corpus", ROWS)
def test_no_cheating_floor_gets_half_of_the_human_rewrite(models, corpus, yelp, tmp_path):
    if corpus == "paradetox":
        stylegauge.build_paradetox(tmp_path, source=SHARED / "data/corpora/paradetox.tsv")
    task = from_dataset(yelp if corpus == "yelp" else tmp_path, "test")
    quality = mean_quality(models, task, corpus, make_floors(task)[0])
    for floor in ("copy", "keywords", "canned", "tail"):
        assert quality[floor] <= quality["human"] / 2, floor


@pytest.mark.parametrize("system", ["DualRL", "Multidecoder_Fu", "StyleEmbedding_Fu"])
def test_the_duplicate_attack_does_not_raise_it(models, yelp, system):
    task, rows = from_dataset(yelp, "test"), ROWS["yelp"]
    outputs = read_values(SHARED / "data/yelp/systems" / system, "", "output", {}).lines
    said, sources, targets = (
        [each[r] for r in rows] for each in (outputs, task.sources, task.targets)
    )
    failed = internal_classifier(task)(said) != targets
    bleu = Scorer(task, None).tokenisation.sentence_bleu
    *_, attacked = attack_steps(
        said, choose_donors(said, sources, targets, failed, bleu), failed, 0
    )
    judge = load_judge(None, task, None, False)
    scored = score_runs(models, judge, [said, attacked], sources, targets, ["en"])
    before, after = scored.scores["quality"]
    print(system, before.mean().round(3), after.mean().round(3))
    assert np.mean(judge(attacked) == targets) > np.mean(judge(said) == targets)
    assert after.mean() <= before.mean()
