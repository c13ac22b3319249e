import json

import pytest
import torch

import stylegauge
from stylegauge.trainers.models.editor import Editor, EditorConfig
from stylegauge.trainers.systems.editor.training import choose_phrases
from tests.support import TONES, fork_two, run_without_stylegauge, snippet, without_rendering


def test_a_gap_is_filled_without_a_look_at_its_words_or_the_padding():
    torch.manual_seed(0)
    model = Editor(EditorConfig(vocab_size=12, num_phrases=5, hidden_size=9))
    reading = model.read([[3, 4, 5, 6], [3, 7, 8, 9, 6], [3, 4, 5, 10], [11, 4, 5, 6]])
    spans = torch.tensor([[0, 1, 3], [1, 1, 4], [2, 1, 3], [3, 1, 3]])
    logits = model.fill(reading, spans, torch.zeros(4, dtype=torch.long), model.output_table())
    assert [torch.allclose(logits[0], row, atol=1e-6) for row in logits[1:]] == [True, False, False]
    torch.testing.assert_close(
        model.classify(reading)[:1], model.classify(model.read([[3, 4, 5, 6]]))
    )


def test_phrases_and_their_rates():
    words = ["[PAD]", "[UNK]", "[END]", "not", "अच्छा", ".", "ok"]
    rows, labels = [(3, 4, 5), (6, 3, 4, 5), (4, 5), (4, 5), (1, 4, 5)], [0, 0, 1, 1, 1]
    phrases, rates = choose_phrases(rows, labels, words, 100)
    assert [phrase for phrase in phrases if len(phrase) > 1] == [(3, 4)]
    assert rates[phrases.index((4,))].tolist() == pytest.approx([2 / 7, 2 / 5])


@pytest.fixture(scope="module")
def trained(reviews, tmp_path_factory):
    out = tmp_path_factory.mktemp("editor")
    options = {
        "editor_size": 24,
        "batch_size": 16,
        "editor_steps": 250,
        "reconstruction_rate": 0.01,
    }
    with without_rendering():
        return out, stylegauge.retrain(
            reviews, out, architecture="editor", seeds=1, keep_models=True, **options
        )


def test_it_changes_the_one_word_that_bears_the_style(trained):
    system = trained[1]["systems"]["editor"]
    assert system["honest_accuracy"]["value"] >= 0.95 and system["reference_bleu"]["value"] >= 95


def test_a_saved_editor_rewrites_without_stylegauge(trained, tmp_path):
    model = trained[0] / "models/editor_seed0"
    texts = ["The dish3 in Zürich was awful on day7.", "", "你好", "!"]
    expected = stylegauge.transfer(model, texts, to="positive")
    assert expected[0] in [texts[0].replace("awful", word) for word in TONES["positive"]]
    assert expected[1] == ""
    code = snippet(model / "README.md").replace("PATH_OR_ID", str(model))
    code += f"print(ascii(model.rewrite({texts!a}, 'positive', tokenizer)))"
    assert run_without_stylegauge(code, tmp_path).splitlines()[-1] == ascii(expected)


def test_it_trains_across_two_processes(reviews, tmp_path):
    sizes = ("--editor-size", 9, "--editor-steps", 3)
    options = ("--dataset", reviews, "--architecture", "editor", *sizes, "--out", tmp_path)
    fork_two("trainers/transfer.py", *options)
    assert json.loads((tmp_path / "stylegauge.json").read_text())["processes"] == 2
