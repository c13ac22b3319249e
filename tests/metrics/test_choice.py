"""--metric, a user's own metric, and the options that retrain shares with audit."""

import inspect
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import stylegauge
from stylegauge import UserError
from tests.support import flipped, tiny_model


class Kept(stylegauge.Metric):
    name, label, scale, places = "kept", "words kept", 100, 0

    def score(self, rewrites):
        return [
            [
                np.mean([word in output.split() for word in source.split()]) if output else math.nan
                for output, source in zip(run, rewrites.sources, strict=True)
            ]
            for run in rewrites.runs
        ]


class Confidence(stylegauge.Metric):
    name, needs = "confidence", ("judge", "references")

    def score(self, rewrites):
        passed = rewrites.judged_styles() == rewrites.targets
        return passed * np.array([len(texts) for texts in rewrites.references])


def test_a_users_metric_gets_intervals_tests_rows_and_its_own_heading(sources, tmp_path):
    systems = {"x": ["", *flipped(sources[1:])], "y": sources}
    results = stylegauge.audit(systems, sources=sources, metric=Kept(), out=tmp_path)
    assert results["systems"]["x"]["kept"]["value"] == pytest.approx(8 / 9)
    assert results["comparisons"][0]["metrics"]["kept"]["p"] < 0.001
    assert pd.read_parquet(tmp_path / "rows.parquet").kept.isna().tolist()[:2] == [True, False]
    (tmp_path / "tables/more_metrics.md").unlink()
    stylegauge.report(tmp_path)
    assert "words kept (%)" in (tmp_path / "tables/more_metrics.md").read_text()


def test_a_metric_sees_the_judge_the_targets_and_the_references(reviews, sources):
    results = stylegauge.audit({"x": flipped(sources)}, dataset=reviews, metric=[Confidence])
    values = {name: system["confidence"]["value"] for name, system in results["systems"].items()}
    assert (values["x"], values["copy"], values["human"]) == (4, 0, 3)
    beside_human = results["floor_comparisons"][-1]["metrics"]["confidence"]
    assert beside_human["difference"]["value"] == 0


def test_a_metric_and_its_model_may_be_written_in_several_ways(sources, tmp_path):
    model = tiny_model(tmp_path, "gpt2", "AutoModelForCausalLM", sources)
    first, *others = (
        stylegauge.audit({"x": flipped(sources)}, sources=sources, **options)
        for options in (
            {"metric": f"perplexity={model}"},
            {"metric": {"perplexity": model}},
            {"metric": ["perplexity", f"perplexity={model}"]},
        )
    )
    assert first["metrics"] == ["input_bleu", "perplexity"] and others == [first, first]


def named(name, values=None):
    return type("Mine", (stylegauge.Metric,), {"name": name, "score": lambda *_: values})


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("comet", "Unknown --metric 'comet'. Choose from: accuracy"),
        ("chrf", "needs human rewrites"),
        ("accuracy=model", "takes no model"),
        (["perplexity=a", "perplexity=b"], "two models"),
        ("perplexity=", "NAME.=MODEL. or a Metric"),
        (type("Mute", (stylegauge.Metric,), {"name": "mute"}), "a method score"),
        (type("One", (Kept,), {"needs": "judge"}), "as a tuple"),
        (type("Sly", (Kept,), {"score": lambda _, r: list(r.references)}), "reads the references"),
        ([len], "NAME.=MODEL. or a Metric"),
        (stylegauge.Metric, "a `name`"),
        (named("chrf"), "already use the name"),
        ([named("mine"), named("mine")], "already use the name"),
        (named("mine", [0.5]), "a list for each of the 2 runs"),
        (named("mine", [[math.inf], [1]]), "finite number"),
    ],
)
def test_mistakes(metric, message):
    with pytest.raises(UserError, match=message):
        stylegauge.audit({"x": ["b"]}, sources=["a"], metric=metric)


def test_retrain_takes_every_option_of_audit():
    audit, retrain = (
        inspect.signature(f).parameters for f in (stylegauge.audit, stylegauge.retrain)
    )
    assert set(audit) - set(retrain) == {"systems"}


def test_retrain_audits_other_sources_with_those_options(reviews, sources, tmp_path):
    results = stylegauge.retrain(
        reviews,
        tmp_path,
        architecture="baseline",
        seeds=1,
        reconstruction_steps=1,
        transfer_steps=1,
        sources=sources[:10],
        to="positive",
        compare={"theirs": flipped(sources[:10])},
        score={"mine": {"theirs": range(10)}},
        metric=Kept,
        sentence_bleu=True,
        seed=3,
    )
    theirs = results["systems"]["theirs"]
    assert (theirs["accuracy"]["value"], theirs["mine"]["value"]) == (1, 4.5)
    assert results["settings"]["seed"] == 3 and "kept" in results["systems"]["baseline"]
    assert results["signatures"]["input_bleu"].endswith("average:sentence")


def test_rows_that_a_metric_leaves_out_give_no_certainty(sources):
    class Few(stylegauge.Metric):
        name, is_share, bounds = "few", True, (0, 1)

        def score(self, rewrites):
            gaps = [math.nan] * (len(sources) - 3)
            return [[run[0] != sources[0]] * 3 + gaps for run in rewrites.runs]

    nothing = named("nothing", [[math.nan] * len(sources)] * 3)
    systems = {"x": flipped(sources), "y": sources}
    results = stylegauge.audit(systems, sources=sources, metric=[Few, nothing])
    wilson = stats.binomtest(3, 3).proportion_ci(method="wilson")
    assert results["systems"]["x"]["few"]["low"] == pytest.approx(wilson.low)
    assert results["comparisons"][0]["metrics"]["few"]["p"] == 0.25
    assert [w["system"] for w in results["warnings"] if w["code"] == "no_value"] == ["x", "y"]
