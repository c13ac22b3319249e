import pytest

from tests.support import ROOT, snippet

# quality's example needs models, and is run by its own tests.
CARDS = [p for p in sorted(ROOT.glob("evaluate_modules/*/README.md")) if p.parent.name != "quality"]


@pytest.mark.parametrize("card", CARDS, ids=lambda p: p.parent.name)
def test_the_example_runs_and_its_result_has_the_modules_name(card, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(snippet(card), names)
    assert card.parent.name in names["result"]
    assert all(f"`{key}`" in card.read_text() for key in names["result"])
