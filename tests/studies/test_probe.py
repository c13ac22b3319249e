import json

import numpy as np
import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from stylegauge.studies.overlap.probe import Probe, retrieval_accuracy
from stylegauge.trainers.loop import Loop
from tests.support import STYLES, write_bible

pytestmark = pytest.mark.usefixtures("blank_figures")
# For the tests of when a probe is taken and kept, in which its score does not matter.
SHORT_PROBE = ("stylegauge.studies.overlap.probe.EPOCHS", 10)


@pytest.mark.parametrize(("related", "lowest", "highest"), [(True, 0.97, 1), (False, 0, 0.03)])
def test_linear_views_are_matched_and_independent_ones_are_not(related, lowest, highest):
    generator = np.random.default_rng(0)
    vectors = generator.normal(size=(2, 900, 32))
    views = vectors[[0, 0 if related else 1]] @ generator.normal(size=(2, 32, 256))
    splits = dict(
        zip(("train", "validation", "test"), np.split(views, [500, 700], axis=1), strict=True)
    )
    assert lowest <= retrieval_accuracy(splits, seed=0) <= highest


@pytest.mark.parametrize(
    ("available", "k", "unseen"),
    [
        (7, 5, ["ERV", "WMB"]),
        (7, 2, ["ERV", "WMB"]),
        (5, 2, ["WEB", "KJV"]),
        (5, 3, ["KJV", "WBT"]),
        (5, 4, None),
    ],
)
def test_the_unseen_pair(tmp_path, available, k, unseen):
    source = write_bible(tmp_path / "source", STYLES[:available], books=1, chapters=2)
    stylegauge.build_bible(tmp_path / "data", source=source, k=2, alpha=0)
    assert Probe(Dataset(tmp_path / "data")).pairs(STYLES[:k]) == {
        "seen": ["ASV", "DBY"],
        "unseen": unseen,
    }


@pytest.fixture(scope="module")
def options(tiny_data, backbones):
    return {
        "dataset": tiny_data,
        "model": backbones["bert"],
        "seeds": 2,
        "epochs": 3,
        "probe": True,
        "folds": 0,
    }


@pytest.fixture(scope="module")
def probed(options, tmp_path_factory):
    out = tmp_path_factory.mktemp("probed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(*SHORT_PROBE)
        stylegauge.overlap(out=out, keep_models=True, **options)
    return out


def test_results_and_report(probed, open_report):
    result = json.loads((probed / "results.json").read_text())["k"]["2"]
    probe, curves = result["probe"], np.array(result["probe"]["seen"]["by_epoch"])
    assert probe["epochs"] == [0, 2, 3] and probe["chance"] == 1 / 10 and curves.shape == (2, 2, 3)
    assert probe["seen"]["fall"]["value"] == pytest.approx(
        (curves[:, 0, 2] - curves[:, 1, 2]).mean()
    )
    assert probe["unseen"] is None and 1 <= result["geometry"][1][1]["effective_rank"] <= 16
    page = open_report(probed / "report.html")
    for name in ("hoa", "probe", "dynamics_k2", "spectrum"):
        assert page.locator(f"#figure-{name} img").evaluate("image => image.naturalWidth") > 400
    assert "There is no unseen pair" in page.inner_text("body")


def test_a_kept_models_card_has_its_row_of_the_matrix(probed):
    row = json.loads((probed / "results.json").read_text())["k"]["2"]["accuracy"][1][0]
    card = (probed / "models/alpha0.0_k2_seed1/README.md").read_text()
    assert f"| 0.0 | {row[0]:.1%} (" in card and f"| 1.0 | {row[1]:.1%} (" in card


def test_a_study_stopped_inside_a_run_resumes_with_its_probes(
    options, probed, tmp_path, monkeypatch
):
    step, steps = Loop._step, []

    def stop_once(loop, rows, number):
        steps.append(number)
        if len(steps) == 9 + 8:
            raise KeyboardInterrupt
        return step(loop, rows, number)

    monkeypatch.setattr(*SHORT_PROBE)
    monkeypatch.setattr(Loop, "_step", stop_once)
    with pytest.raises(KeyboardInterrupt):
        stylegauge.overlap(out=tmp_path, checkpoint_steps=1, **options)
    assert stylegauge.overlap(out=tmp_path, **options) == json.loads(
        (probed / "results.json").read_text()
    )
    assert len(steps) == 4 * 9 + 1
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_model_without_a_hidden_layer_cannot_be_probed(tiny_data, tmp_path):
    with pytest.raises(UserError, match="ngram has none"):
        stylegauge.overlap(tiny_data, tmp_path, probe=True)


def test_probe_scores_are_not_reused_for_other_translations(options, probed, tmp_path):
    source = write_bible(tmp_path / "source", STYLES, books=2)
    stylegauge.build_bible(tmp_path / "data", source=source, k=2, alpha=[0, 1])
    assert Dataset(tmp_path / "data").labelled("alpha0.0_k2", "train") == Dataset(
        options["dataset"]
    ).labelled("alpha0.0_k2", "train")
    with pytest.raises(UserError, match="the data has changed"):
        stylegauge.overlap(out=probed, **options | {"dataset": tmp_path / "data"})
