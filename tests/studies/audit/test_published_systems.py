import random

import numpy as np
import pandas as pd
import pytest

import stylegauge
from stylegauge.files.values import read_values
from stylegauge.judges.choice import internal_classifier, load_judge
from stylegauge.metrics.accuracy import Accuracy, HonestAccuracy
from stylegauge.studies.audit.attack import attack_steps, choose_donors
from stylegauge.studies.audit.scoring import Scorer, add_scores
from stylegauge.studies.audit.task_files import from_dataset
from stylegauge.text.mismatch import AlignmentCheck
from tests.support import SHARED, needs_shared

pytestmark = needs_shared
SYSTEMS = sorted((SHARED / "data/yelp/systems").glob("*"))


@pytest.fixture(scope="module")
def results(yelp):
    return stylegauge.audit(SYSTEMS, dataset=yelp, tokenize="none")


def test_the_known_bleu_scores(results):
    table = pd.read_csv(SHARED / "expected/yelp_bleu.tsv", sep="\t")
    assert len(table) == 12
    for row in table.itertuples():
        system = results["systems"][row.system]
        by_direction = np.mean(
            [d["reference_bleu"]["value"] for d in system["directions"].values()]
        )
        found = [system["input_bleu"]["value"], system["reference_bleu"]["value"], by_direction]
        assert found == pytest.approx(
            [row.input_bleu, row.reference_bleu, row.reference_bleu_by_direction], abs=0.02
        )


def test_the_judge_and_honest_accuracy(results):
    assert results["judge"]["accuracy"]["value"] >= 0.96
    for system in map(results["systems"].get, ("DualRL", "UnsuperMT_Zhang")):
        assert system["accuracy"]["value"] - system["honest_accuracy"]["value"] <= 0.015


def test_only_tampered_outputs_are_misaligned(results, yelp):
    assert "misaligned" not in {warning["code"] for warning in results["warnings"]}
    task, lines = (
        from_dataset(yelp, "test"),
        read_values(SHARED / "data/yelp/systems/DualRL", "", "output", {}).lines,
    )
    check = AlignmentCheck(task.sources, task.targets)
    assert "swapped" in check.problem(lines[500:] + lines[:500])
    assert "1 line too early" in check.problem([*lines[1:], ""])
    assert "1 line too late" in check.problem(["", *lines[:-1]])


def disguised(text, how, luck):
    words = text.split()
    if how == "drop" or (how == "either" and luck.random() < 0.5):
        words.pop(luck.randrange(len(words)))
    else:
        added = luck.choice(["really", "just", "also", "so", "very", "and", "here", "too"])
        words.insert(len(words) if how == "append" else luck.randrange(len(words) + 1), added)
    return " ".join(words)


@pytest.fixture(scope="module")
def attacker(yelp):
    task = from_dataset(yelp, "test")
    return Scorer(task, load_judge(None, task, None, False), "13a"), internal_classifier(task)


@pytest.mark.parametrize(
    "system",
    [
        s
        if s.name in ("DualRL", "RetrieveOnly_Li")
        else pytest.param(s, marks=pytest.mark.acceptance)
        for s in SYSTEMS
    ],
    ids=lambda path: path.name,
)
def test_the_attack_raises_accuracy_but_not_honest_accuracy(attacker, system):
    (scorer, internal), outputs, luck = (
        attacker,
        read_values(system, "", "output", {}).lines,
        random.Random(0),
    )
    task = scorer.task
    failed = internal(outputs) != task.targets
    donors = choose_donors(
        outputs, task.sources, task.targets, failed, scorer.tokenisation.sentence_bleu
    )
    runs = list(attack_steps(outputs, donors, failed, 0))
    runs += [
        [
            disguised(text, how, luck) if text != own else own
            for text, own in zip(step, outputs, strict=True)
        ]
        for how in ("add", "append", "drop", "either")
        for step in (runs[5], runs[10])
    ]
    scores = add_scores(scorer.examine(runs, []), [Accuracy(), HonestAccuracy()]).scores
    accuracy, honest = scores["accuracy"].of_runs(), scores["honest_accuracy"].of_runs()
    print(system.name, (honest - honest[0]).round(3)[10:])
    assert accuracy[10] > accuracy[0]
    assert honest.max() <= honest[0] + 0.01
