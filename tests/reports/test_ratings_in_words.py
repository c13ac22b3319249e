"""What a report says where people rated the outputs."""

import copy

import pandas as pd
import pytest

from stylegauge.studies.audit.report.document import audit_document
from stylegauge.studies.audit.report.findings import findings, ranking
from stylegauge.studies.audit.report.main_table import default_columns, main_table
from stylegauge.studies.audit.report.ratings import ratings_sections
from stylegauge.studies.audit.report.summary import summary
from stylegauge.studies.audit.report.tables import method
from tests.studies.audit.test_ratings import SOURCES, SYSTEMS, audit, table
from tests.support import flipped

ASPECTS = ["human_style", "human_content", "human_fluency"]


@pytest.fixture(scope="module")
def audited():
    """One system is unrated, and one of 13 raters gave four fifths of the ratings."""
    rated = table()
    rated["rater"] = [f"r{row}" if row < 12 else "busy" for row in rated.row]
    systems = SYSTEMS | {"unrated": flipped(SOURCES, 0.5, seed=2)}
    return audit(rated, systems, reference=[flipped(SOURCES, 1)])


@pytest.fixture
def results(audited):
    return copy.deepcopy(audited)


def test_only_a_ranked_system_puts_the_order_in_doubt(results):
    (order,) = ranking(results)
    assert "unrated" not in order.lead and "in doubt" not in order.text
    results["comparisons"][0]["withheld"] = ["different_raters"]
    assert "in doubt" in next(ranking(results)).text


def test_captions_describe_each_kind_of_interval(results):
    human, both = method(results, ASPECTS), method(results, ["human_success", "chrf"])
    assert "60 rated texts" in human and "the raters" in human and "bootstrap" not in human
    assert "Automatic scores: mean over runs on 80 texts" in both and "60 rated texts" in both
    assert "rated" not in method(results, ["chrf"])
    assert "60 texts per system from 1 to 5" in main_table(results).caption
    assert not any("sentences alone" in each.text for each in findings(results))
    assert "from 0, for a rating of 1" in method(results, ["rubric_style"])


def test_uneven_raters_count_as_fewer(results):
    assert results["ratings"]["effective_raters"] == pytest.approx(60**2 / (48**2 + 12))
    who = ratings_sections(results)[0].blocks[0]
    assert "13 raters" in who.lead and "count as about 2" in who.text and "so few" in who.text
    results["ratings"]["effective_raters"] = 12.5
    assert "unevenly" not in ratings_sections(results)[0].blocks[0].text


def test_the_human_rewrite_and_floors_are_not_counted_as_systems(results):
    results["ratings"]["rows"] |= {"human": 60, "copy": 60}
    results["agreement"]["metrics"]["chrf"]["systems"] -= 1
    who, *_, agreement, _ = ratings_sections(results)[0].blocks
    assert "of 2 systems, 1 floor and the human rewrite" in who.text
    assert "not all rest on the same systems" in agreement.caption


def test_the_summary_says_why_it_is_silent():
    rated = table().assign(style=lambda rows: 1 + 4 * (rows.row % 2))
    third = rated[rated.system == "good"].assign(system="third")
    results = audit(pd.concat([rated, third]), SYSTEMS | {"third": flipped(SOURCES, 0.5, seed=2)})
    assert "the trivial systems, which no one rated" in summary(results).text
    assert (
        summary(results).lead
        == "Of the 3 systems, none is shown to have the highest human success."
    )


@pytest.mark.parametrize("asked", ["rubric", "quality"])
def test_a_metric_that_was_asked_for_stands_beside_the_ratings(results, asked):
    results["metrics"] += [asked, *(f"{asked}_{a}" for a in ("style", "content", "fluency"))]
    assert default_columns(results) == ["human_success", *ASPECTS, asked]


def test_a_narrow_table_shows_all_aspects_or_none(results):
    assert not set(default_columns(results, 3)) & set(ASPECTS)
    assert default_columns(results, 4) == ["human_success", *ASPECTS]


def test_names_keep_their_spelling(results):
    terms = audit_document(results, None).sections[1].blocks[0].text
    assert "Input-BLEU: BLEU of" in terms and " chrF: the" in terms
