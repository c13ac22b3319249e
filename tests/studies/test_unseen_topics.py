"""`shortcut` on authors who each have a beat."""

import numpy as np
import pandas as pd
import pytest

import stylegauge
from stylegauge.studies.shortcut import unseen_topics
from stylegauge.studies.shortcut.report.verdict import shortcut_verdict

AUTHORS, TOPICS_EACH = 4, 4


def articles(rows, has_style, seed, at_home=1.0):
    """Each author has topics of their own. With `has_style`, they have habits of wording too."""
    luck, records = np.random.default_rng(seed), []
    for author in luck.integers(AUTHORS, size=rows):
        beat = author if luck.random() < at_home else luck.integers(AUTHORS)
        topic = beat * TOPICS_EACH + luck.integers(TOPICS_EACH)
        words = [f"w{n}" for n in luck.integers(50, size=6)]
        words += [f"t{topic}x{n}" for n in luck.integers(4, size=3)]
        words += [f"habit{author}x{n}" for n in range(4)] if has_style else []
        records.append((" ".join(luck.permutation(words)), f"author{author}", f"topic{topic}"))
    return pd.DataFrame(records, columns=["text", "label", "topic"])


def run(has_style, at_home=1.0):
    train, test = articles(400, has_style, 0, at_home), articles(40, has_style, 1, at_home)
    return stylegauge.shortcut(test, train=train, model="ngram", words=False, remedies=False)


def test_a_score_that_is_all_subject_falls_to_chance_and_the_verdict_says_so():
    results = run(has_style=False)
    unseen = results["unseen_topics"]
    assert results["accuracy"]["value"] > 0.95
    assert unseen["accuracy"]["low"] <= 1 / AUTHORS and unseen["accuracy"]["high"] < 0.5
    assert unseen["control"]["value"] > 0.9
    assert unseen["rows"] + unseen["untested"] == 440
    assert (results["verdict"], results["reason"]) == ("confounded", "unseen_topics")
    first, second = shortcut_verdict(results)[:2]
    assert "tied" in first.lead
    assert f"right on {unseen['accuracy']['value']:.0%}" in second.text


def test_a_real_style_keeps_its_score_on_new_topics():
    results = run(has_style=True)
    assert results["unseen_topics"]["accuracy"]["value"] > 0.95
    assert results["reason"] != "unseen_topics"


def test_nothing_is_cross_validated_where_all_authors_share_all_topics():
    assert run(has_style=True, at_home=0)["unseen_topics"] is None


@pytest.mark.usefixtures("blank_figures")
def test_overlap_uses_what_overlap_the_data_has(tmp_path):
    stylegauge.build_labelled(articles(400, False, 0), tmp_path / "data", topic="topic")
    results = stylegauge.overlap(tmp_path / "data", tmp_path / "out")
    assert (results["kind"], results["reason"]) == ("shortcut", "unseen_topics")
    assert (tmp_path / "out/report.html").is_file()
    with pytest.raises(stylegauge.UserError, match="each topic has one label only"):
        stylegauge.overlap(tmp_path / "data", tmp_path / "other", seeds=2)


def test_no_model_is_tested_on_a_content_that_it_was_trained_on(monkeypatch):
    def twice(rows, first):
        rows = rows.assign(
            id=rows.index + first, text=rows.text + " id" + (rows.index + first).astype(str)
        )
        return pd.concat([rows, rows.assign(text="again " + rows.text)])

    def hits(learner, data, training, tested):
        seen, asked = ({data.texts[n].split()[-1] for n in each} for each in (training, tested))
        shared.append(seen & asked)
        return np.ones(len(tested))

    shared = []
    monkeypatch.setattr(unseen_topics, "_hits", hits)
    train, test = twice(articles(300, False, 0), 0), twice(articles(40, False, 1), 1000)
    stylegauge.shortcut(test, train=train, model="ngram", words=False, remedies=False)
    assert len(shared) == 9 and not any(shared)
