import pytest

from tests.support import ROOT, snippet


@pytest.mark.parametrize(
    "card", sorted(ROOT.glob("evaluate_modules/*/README.md")), ids=lambda p: p.parent.name
)
def test_the_example_runs_and_its_result_has_the_modules_name(card, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(snippet(card), names)
    assert card.parent.name in names["result"]
    assert all(f"`{key}`" in card.read_text() for key in names["result"])
