"""The floors, and what the report says of them."""

import pytest

import stylegauge
from stylegauge.studies.audit.floors import make_floors, without_words
from stylegauge.studies.audit.report.findings import findings
from stylegauge.studies.audit.style_samples import StyleSamples
from stylegauge.studies.audit.task import Task
from stylegauge.studies.audit.task_files import from_dataset
from tests.support import PAPERS_AXES, TONES, flipped, review

SOURCES = [review(number, "negative") for number in range(200)]


def test_the_floors_that_learn_from_the_train_split(reviews):
    task = from_dataset(reviews, "test")
    floors, tones = make_floors(task)[0], {word for words in TONES.values() for word in words}
    assert len(set(floors["canned"])) == 2
    for row, (source, target) in enumerate(zip(task.sources, task.targets, strict=True)):
        assert (
            not tones & set(floors["delete"][row].split()) and " was on " in floors["delete"][row]
        )
        assert (
            task.train.styles[task.train.labels[task.train.texts.index(floors["canned"][row])]]
            == target
        )
        start, clause = floors["tail"][row].split(" , ")
        assert start == source.removesuffix(" .") and set(clause.split()) & set(TONES[target])


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Darn, that DARN cat isn't in!", ", that cat in!"),
        ("a d**n good darned sock .", "a good darned sock ."),
        ("这个很差。", "这个很。"),
        (" as  it was ", " as  it was "),
    ],
)
def test_only_whole_words_are_deleted(text, left):
    assert without_words({"darn", "isn", "d", "差"}, text) == left


def test_a_typical_sentence_shows_its_style_in_common_words():
    people = ["the cook", "the host", "the band", "mr quux"]
    glad = [f"{who} was {how} ." for who in people for how in ["superb", "there", "in", "out"] * 3]
    glad += ["( the cook was superb )", "superb"] + [
        f"the {c} was here ." for c in "abcdefghijklmnopq"
    ]
    others = [text.replace("superb", "dire") for text in glad]
    samples = StyleSamples(glad + others, ["glad"] * len(glad) + ["sad"] * len(others))
    assert samples.typical("glad", 3, 6) in {f"{who} was superb ." for who in people[:3]}


def test_without_a_train_split_no_row_learns_from_its_own_reference():
    references = [[text] for text in flipped(SOURCES)]
    floors = make_floors(Task(SOURCES, references, targets=["positive"] * 200))[0]
    assert all(text not in own for text, own in zip(floors["canned"], references, strict=True))
    assert set(floors["canned"]) < set(flipped(SOURCES))
    assert all(" was on " in text for text in floors["delete"])


def test_the_sources_of_one_direction_teach_the_other():
    sources, none = SOURCES + [review(n, "positive") for n in range(200, 400)], [[]] * 400
    floors = make_floors(Task(sources, none, targets=["positive"] * 200 + ["negative"] * 200))[0]
    assert floors["canned"][0] in sources[200:] and floors["canned"][-1] in SOURCES
    assert list(make_floors(Task(SOURCES, none[:200], targets=["glad"] * 200))[0]) == ["copy"]


def test_the_floors_share_a_paragraph_and_each_metric_names_those_that_pass(reviews, sources):
    systems = {"all": flipped(sources), "none": sources}
    results = stylegauge.audit(systems, dataset=reviews, axis=PAPERS_AXES)
    (paragraph,) = (part for part in findings(results) if "floor" in part.lead)
    assert (
        paragraph.lead
        == "none is not shown to beat the copy, keywords, delete, canned or tail floor."
    )
    passing = {m: set(entry["floors"]) for m, entry in results["floors_let_through"].items()}
    assert "canned" in passing["accuracy"] - passing["honest_accuracy"]
    assert "copy" in passing["input_bleu"] - passing["accuracy"]


def test_without_a_human_rewrite_the_best_system_is_the_bar():
    results = stylegauge.audit(
        {"far": flipped(SOURCES), "near": flipped(SOURCES, 0.5)}, sources=SOURCES
    )
    entry = results["floors_let_through"]["input_bleu"]
    assert entry["against"] == "near" and list(entry["floors"]) == ["copy"]


def test_a_baseline_above_the_human_rewrite_is_no_fault_of_the_metric(reviews, sources):
    class Deleted(stylegauge.Metric):
        name = "deleted"

        def score(self, rewrites):
            return [[len(text.split()) < 9 for text in run] for run in rewrites.runs]

    results = stylegauge.audit({"x": sources}, dataset=reviews, metric=Deleted(), axis="deleted")
    assert results["floors_let_through"]["deleted"]["floors"]["delete"] == 1
    assert "metric_misleads" not in {warning["code"] for warning in results["warnings"]}
