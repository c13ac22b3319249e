"""Ratings that are blank, skipped or careless, and what must not change a result."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import stylegauge
from stylegauge.stats.comparison import difference
from stylegauge.stats.rated_means import Ratings, rated_mean
from stylegauge.studies.audit.report.summary import summary
from tests.studies.simulated_raters import Study, verdict_rate

ASPECTS = ["style", "content", "fluency"]
SOURCES = [f"the soup number {n} was cold" for n in range(100)]
SYSTEMS = {"a": [f"{text} , sadly" for text in SOURCES], "b": [f"{t} , alas" for t in SOURCES]}
GOOD, BLANK = (5, 5, 5), (None, None, None)


def audit(ratings, **options):
    options = {"sources": SOURCES, "to": "positive", "judge": "none"} | options
    return stylegauge.audit(SYSTEMS, ratings=ratings, **options)


def table(of_a, of_b=lambda row: GOOD if row < 70 else (4, 2, 4), rows=100):
    return pd.DataFrame(
        [(s, n, f"w{n % 7}", *of(n)) for n in range(rows) for s, of in (("a", of_a), ("b", of_b))],
        columns=["system", "row", "rater", *ASPECTS],
    )


def successes(results):
    return [results["systems"][name]["human_success"]["value"] for name in SYSTEMS]


def outcome(results):
    return results["comparisons"][0]["better"], results["comparisons"][0]["withheld"]


def messages(results, code):
    return " ".join(each["message"] for each in results["warnings"] if each["code"] == code)


def test_one_failed_aspect_is_a_failure_though_the_rest_is_blank():
    results = audit(table(lambda row: GOOD if row < 40 else (1, None, None)))
    assert successes(results) == pytest.approx([0.4, 0.7]) and outcome(results) == ("b", [])
    missing = results["ratings"]["missing"]["a"]
    assert (missing["human_success"], missing["human_content"]) == (0, 60)
    # Its content was rated on its good outputs alone, so it is not marked as the best.
    leaders = results["verdict"]["leaders"]
    assert "human_content" not in leaders and leaders["human_style"] == ["b"]


def test_an_aspect_that_was_rated_on_a_part_does_not_lower_the_rate():
    """Half pass on style, and of those whose fluency was rated, four in five pass on that."""
    ratings = table(lambda n: (1 + 4 * (n % 2), 5, None if n >= 20 else 5 if n % 5 else 1))
    assert successes(audit(ratings))[0] == pytest.approx(0.5 * 0.8)


def test_skipped_outputs_give_no_lead_whether_their_lines_are_blank_or_gone():
    ratings = table(lambda row: GOOD if row < 40 else BLANK)
    blank, gone = audit(ratings, random_sample=True), audit(ratings.dropna())
    assert outcome(blank) == outcome(gone) == (None, ["rating_gaps"])
    assert "(60 of 200 outputs)" in messages(blank, "rating_gaps")
    assert "did not give" in summary(blank).lead
    assert "--random-sample" in messages(gone, "different_rows_rated")
    assert outcome(audit(ratings.dropna(), random_sample=True)) == ("a", [])


def test_a_system_whose_ratings_are_all_blank_is_not_judged_by_a_metric_instead():
    results = audit(table(lambda row: BLANK))
    assert results["axes"] == ["human_success"] and outcome(results) == (None, ["not_scored"])


def test_a_lead_survives_gaps_that_are_too_few_to_explain_it():
    assert outcome(audit(table(lambda row: BLANK if row < 3 else GOOD))) == ("a", [])


def test_ratings_of_other_texts_cannot_make_a_lead():
    ratings = table(lambda row: GOOD if row < 85 else (1, 1, 1))
    assert outcome(audit(ratings)) == ("a", [])
    is_other = (ratings.system == "a") & ratings.row.between(70, 84)
    stale = ratings.assign(output=np.where(is_other, "an earlier text", ""))
    assert outcome(audit(stale)) == (None, ["rating_gaps"])


def test_aspects_with_raters_of_their_own_have_no_gaps_and_no_success_rate():
    long = table(lambda row: (1, 1, 1) if row < 90 else GOOD).melt(
        ["system", "row", "rater"], var_name="aspect", value_name="rating"
    )
    results = audit(long.assign(rater=long.rater + long.aspect))
    assert "human_success" not in results["metrics"] and outcome(results) == ("b", [])
    assert not messages(results, "rating_gaps")


def test_a_shorter_scale_must_be_stated():
    ratings = table(lambda row: (3, 3, 3), lambda row: (1, 1, 1))
    with pytest.raises(
        stylegauge.UserError, match=r"no rating of style is above 3.*--rating-scale"
    ):
        audit(ratings)
    assert successes(audit(ratings, rating_scale="1-3")) == [1, 0]
    assert successes(audit(ratings, rating_scale="1-5")) == [0, 0]


def test_a_difference_is_tested_over_the_raters_too():
    luck, raters, rows = np.random.default_rng(0), np.arange(300) % 3, np.arange(300)
    first = np.array([0.3, 0.5, 0.7])[raters] + luck.normal(0, 1, 300)
    means = (rated_mean(Ratings(v, rows, 0 * rows, raters), rows) for v in (first, 0 * first))
    over_raters = stats.ttest_1samp(first.reshape(-1, 3).mean(axis=0), 0)
    assert difference(*means, 300)["p"] == pytest.approx(over_raters.pvalue)


def test_three_raters_with_favourites_seldom_give_equal_systems_a_verdict():
    assert verdict_rate(Study(300, 3, 0.2, taste=0.15), 200) <= 0.06


def random_table(luck, lead=0.0):
    """Two of six raters see each output. `lead` is that of a."""
    lines = [
        (name, row, f"w{(row + turn) % 6}", *np.clip(luck.normal(level, 1, 3).round(), 1, 5))
        for row in range(40)
        for turn in range(2)
        for name, level in (("a", 4.2 + lead), ("b", 4.2))
    ]
    return pd.DataFrame(lines, columns=["system", "row", "rater", *ASPECTS])


def numbers(results):
    """All but the warnings' words, which name files."""
    return json.dumps(results | {"warnings": [each["code"] for each in results["warnings"]]})


@pytest.mark.parametrize("seed", range(2))
def test_order_files_and_names_of_columns_change_no_result(seed, tmp_path):
    luck = np.random.default_rng(seed)
    ratings = random_table(luck, 0.8)
    ratings[ASPECTS] = ratings[ASPECTS].mask(luck.random((len(ratings), 3)) < 0.05)
    expected, shuffled = numbers(audit(ratings)), ratings.sample(frac=1, random_state=seed)
    assert numbers(audit(shuffled)) == expected
    for name, part in shuffled.groupby(luck.integers(3, size=len(ratings))):
        part.to_csv(tmp_path / f"part{name}.csv", index=False)
    assert numbers(audit(tmp_path)) == expected
    names = dict(zip(ratings, luck.permutation(["p", "q", "u", *ASPECTS]).tolist(), strict=True))
    assert numbers(audit(ratings.rename(columns=names), column=names)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_blanking_cells_never_turns_a_loser_into_a_winner(seed):
    luck = np.random.default_rng(seed)
    ratings = random_table(luck, -0.5)
    first, second = successes(audit(ratings))
    assert first < second
    passes = ratings[ASPECTS] >= 4
    cells = passes.ne(ratings.system == "a", axis=0).to_numpy()  # that speak against a
    lines = passes.all(axis=1).ne(ratings.system == "a").to_numpy()[:, None]
    for blank in (cells, lines, True):
        chosen = blank & (luck.random(cells.shape) < luck.uniform(0.6, 0.95))
        results = audit(ratings.assign(**ratings[ASPECTS].mask(chosen)), random_sample=True)
        assert outcome(results)[0] != "a"
