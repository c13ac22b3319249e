import random

import pytest
import torch

from stylegauge.trainers.models import edit_scores, edit_search
from stylegauge.trainers.models.edit_search import EditSearch
from stylegauge.trainers.systems.editor.training import Editing
from tests.trainers.rewriting.plain_search import PlainSearch

WORDS = ["[PAD]", "[UNK]", "[END]", ".", *(f"w{n}" for n in range(40))]


def sentences(count, style, luck):
    """Each style leans to its own end of the vocabulary."""
    ids = range(3, len(WORDS))
    weights = [1.1 ** (n if style else -n) for n in ids]
    return [tuple(luck.choices(ids, weights, k=luck.randint(1, 9))) for _ in range(count)]


def random_editor(luck, search):
    rows = sentences(300, 0, luck) + sentences(300, 1, luck)
    editing = Editing(rows, torch.arange(600) // 300, WORDS, 80)
    torch.manual_seed(0)
    model = editing.new_model(hidden_size=12, search=search)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.4)
    model.bag.weight.data = torch.linspace(-1, 1, len(WORDS))[:, None]
    return model


@pytest.mark.parametrize(
    ("style", "search"),
    [
        (0, {}),
        (1, {"edit": 0}),
        (0, {"max_edits": 1}),
        (1, {"fluency": 0}),
        (1, {"least_gain": 99}),
    ],
)
def test_batches_and_bounds_change_no_rewrite(style, search, monkeypatch):
    # Small enough for this model to meet every limit.
    monkeypatch.setattr(edit_search, "_SENTENCES_AT_ONCE", 8)
    monkeypatch.setattr(edit_scores, "_ROWS_AT_ONCE", 50)
    monkeypatch.setattr(edit_scores, "_RATE_RANKS", (8, 30))
    luck = random.Random(style)
    model = random_editor(luck, search)
    sources = [*sentences(12, 1 - style, luck), (1,), (3,), (1, 9, 1, 3)]
    with torch.inference_mode():
        expected = list(map(PlainSearch(model, style).best, sources))
        assert list(EditSearch(model, style).best(sources)) == expected
    changed = sum(new != old for new, old in zip(expected, sources, strict=True))
    assert changed == 0 if "least_gain" in search else changed > 6


@pytest.mark.parametrize("weight", ["style", "fluency"])
def test_a_weight_that_would_turn_the_bounds_over_is_refused(weight):
    with pytest.raises(ValueError, match="cannot be negative"):
        EditSearch(random_editor(random.Random(0), {weight: -1}), 0)
