"""A system or a classifier is one file and a line in a table; a user's system needs no line."""

import importlib
import json
import shutil
import sys
from dataclasses import dataclass

import pytest
from click.testing import CliRunner

import stylegauge
from stylegauge import UserError, flags
from stylegauge.cards.model import rewriter_card
from stylegauge.files.storage import fingerprint
from stylegauge.options import Options, model_settings
from stylegauge.trainers.classifier import train_classifier
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.choice import learners_with_flags
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.choice import code_hash
from stylegauge.trainers.transfer import train_transfer
from tests.support import TONES

pytestmark = pytest.mark.usefixtures("blank_figures")

TOY_SYSTEM = '''\
import json
from collections import Counter
from dataclasses import dataclass

from stylegauge.trainers.settings import setting
from stylegauge.trainers.systems.protocol import System


class Append(System):
    """Appends the words that lean most to the target style."""

    name = "append"

    @dataclass(frozen=True)
    class Settings:
        added_words: int = setting(1, "append: how many words it adds.", least=1)

    def fit(self, training):
        train, lean = training.train, Counter()
        for text, label in zip(train.texts, train.labels, strict=True):
            lean.update(dict.fromkeys(text.split(), 1 if label else -1))
        ranked, n = sorted(lean, key=lean.get), self.settings.added_words
        self.words = dict(zip(train.styles, (ranked[:n], ranked[-n:]), strict=True))

    def rewrite(self, texts, targets):
        return [" ".join([text, *self.words[to]]) for text, to in zip(texts, targets, strict=True)]

    def save(self, folder):
        (folder / "words.json").write_text(json.dumps(self.words))

    @classmethod
    def load(cls, folder):
        system = cls(cls.Settings())
        system.words = json.loads((folder / "words.json").read_text())
        return system
'''
TOY_CLASSIFIER = '''\
import json
from collections import Counter
from dataclasses import dataclass

from stylegauge.trainers.classifiers.protocol import Learner
from stylegauge.trainers.settings import setting


class Vote(Learner):
    """Gives a text the style whose commonest words it uses most."""

    name, uses_seed = "vote", False

    @dataclass(frozen=True)
    class Settings:
        voters: int = setting(50, "vote: how many words speak for a style.", least=1)

    def fit(self, training):
        counts = [Counter() for _ in training.train.styles]
        for text, label in zip(training.train.texts, training.train.labels, strict=True):
            counts[label].update(text.split())
        self.words = [dict(each.most_common(self.settings.voters)) for each in counts]
        return self

    def predict(self, texts):
        votes = [[len(words.keys() & text.split()) for words in self.words] for text in texts]
        return [row.index(max(row)) for row in votes]

    def save(self, folder):
        (folder / "words.json").write_text(json.dumps(self.words))
'''
BRIEF = {"seeds": 1, "shard": "1/1", "editor_steps": 1, "editor_size": 6, "max_edits": 1}


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Adds a file to a table's package, and a line to the table."""

    def add(table, name, source, attribute):
        package = sys.modules[table._package]
        (tmp_path / f"{name}.py").write_text(source)
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
        monkeypatch.setitem(table._places, name, f"{name}:{attribute}")

    return add


def help_of(*models):
    @dataclass
    class Toy(Options):
        settings: dict = model_settings(lambda: models)

    command = flags.Command("toy", "", print, Toy)
    return " ".join(CliRunner().invoke(command, ["--help"]).output.split())


class Shout(stylegauge.System):
    name = "shout"

    @dataclass(frozen=True)
    class Settings:
        marks: int = stylegauge.setting(1, "How many.", least=1, paper=3)
        max_tokens: int = 5

    def fit(self, training):
        self.mark = "!?"[training.seed % 2] * self.settings.marks
        training.train.texts.clear()  # its own copy

    def rewrite(self, texts, targets):
        return [f"{text} {self.mark}" for text in texts]


def test_a_table_names_each_kind_as_it_names_itself():
    for table in (SYSTEMS, CLASSIFIERS):
        assert [kind.name for kind in table.values()] == list(table)


def test_a_toy_system_is_trained_saved_loaded_and_audited(add, reviews, tmp_path):
    add(SYSTEMS, "append", TOY_SYSTEM, "Append")
    assert "append: how many words it adds. [default: 1]" in help_of(*SYSTEMS.values())
    train_transfer(tmp_path / "model", dataset=reviews, architecture="append", added_words=2)
    (rewrite,) = stylegauge.transfer(tmp_path / "model", ["soup"], to="positive")
    assert len(set(rewrite.split()) & set(TONES["positive"])) == 2
    card = (tmp_path / "model/README.md").read_text("utf-8")
    assert "Appends the words" in card and "transformers" not in card and "GRU" not in card
    out = tmp_path / "study"
    results = stylegauge.retrain(reviews, out, architecture="append", seeds=2, keep_models=True)
    assert len(results["systems"]["append"]["runs"]) == 2
    assert results["training"].keys() == {"seeds", "hash", "added_words"}
    assert "append" in (out / "report.html").read_text("utf-8")
    assert len(stylegauge.publish(out, "someone/toy", stage=tmp_path / "staged")) == 3


def test_a_toy_classifier_is_trained_saved_and_studied(add, tiny_data, tmp_path):
    add(CLASSIFIERS, "vote", TOY_CLASSIFIER, "Vote")
    assert "vote: how many words speak for a style." in help_of(*learners_with_flags())
    scores = train_classifier(
        tmp_path / "model", dataset=tiny_data, config="alpha1.0_k2", model="vote"
    )
    assert scores["test"]["value"] > 0.5
    assert "Gives a text the style" in (tmp_path / "model/README.md").read_text("utf-8")
    results = stylegauge.overlap(tiny_data, tmp_path / "study", model="vote", voters=30)
    assert (results["model"], results["settings"]) == ("vote", {"voters": 30})


def test_help_gives_the_default_of_each_model_that_shares_a_flag():
    assert "[default: 2] For robust [default: 3]" in help_of(*learners_with_flags())

    class Clash(Shout):
        name = "clash"

        @dataclass(frozen=True)
        class Settings:
            marks: str = "!"

    with pytest.raises(TypeError, match="--marks has another type in clash"):
        help_of(Shout, Clash)


def test_a_run_depends_on_no_other_system(add, reviews, tmp_path):
    out = tmp_path / "study"
    stylegauge.retrain(reviews, out, architecture="editor", **BRIEF)
    add(SYSTEMS, "append", TOY_SYSTEM, "Append")  # as a later release would
    every = BRIEF | {"architecture": ["editor", "append", Shout], "dry_run": True}
    assert stylegauge.retrain(reviews, out, **every)["to_do"] == ["append_seed0", "shout_seed0"]
    every |= {"dry_run": False, "shard": None, "judge": "none"}
    stylegauge.retrain(reviews, out, **every)
    with pytest.raises(UserError, match="marks was 1, is 2"):
        stylegauge.retrain(reviews, out, marks=2, **every)
    again = every | {"marks": 2, "overwrite": True}
    assert stylegauge.retrain(reviews, out, **again | {"dry_run": True})["to_do"] == ["shout_seed0"]
    training = stylegauge.retrain(reviews, out, **again)["training"]
    assert (training["marks"], training["shout.max_tokens"], training["editor.max_tokens"]) == (
        2,
        5,
        28,
    )
    assert "editor_size" in training and "lambda_c" not in training  # no GRU was trained
    assert len(list(out.glob(".stylegauge/runs/*"))) == 3


def test_a_folder_of_the_first_release_takes_a_new_system(reviews, tmp_path):
    stylegauge.retrain(reviews, tmp_path, architecture="editor", **BRIEF)
    (folder,) = tmp_path.glob(".stylegauge/runs/*")
    conditions = json.loads((folder / "conditions.json").read_text()) | {"lambda_c": 0.4}
    (folder / "conditions.json").write_text(json.dumps(conditions))
    shutil.move(folder, folder.with_name(fingerprint(conditions)[:16]))
    both = BRIEF | {"architecture": ["editor", Shout], "dry_run": True}
    assert stylegauge.retrain(reviews, tmp_path, **both)["to_do"] == ["shout_seed0"]
    with pytest.raises(UserError, match="max_edits was 1, is 2"):
        stylegauge.retrain(reviews, tmp_path, **both | {"max_edits": 2})


def test_another_system_on_other_data_is_refused(reviews, tmp_path):
    options = {"seeds": 1, "shard": "1/1"}
    stylegauge.retrain(reviews, tmp_path, architecture=Shout, **options)
    with pytest.raises(UserError, match=r"\(split was test, is validation; the data has changed\)"):
        stylegauge.retrain(reviews, tmp_path, architecture="editor", split="validation", **options)


def test_an_edited_class_never_gets_the_old_runs(reviews, tmp_path):
    class Edited(Shout):
        def rewrite(self, texts, targets):
            return list(texts)

    stylegauge.retrain(reviews, tmp_path, architecture=Shout, seeds=1, shard="1/1")
    with pytest.raises(UserError, match="code was"):
        stylegauge.retrain(reviews, tmp_path, architecture=Edited, seeds=1, shard="1/1")


def test_a_class_is_known_by_the_code_that_runs_and_not_by_later_edits(tmp_path, monkeypatch):
    file = tmp_path / "edited_later.py"
    file.write_text("import stylegauge\nclass Mine(stylegauge.System):\n    name = 'old'\n")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("edited_later")
    before = code_hash(module.Mine)
    file.write_text(file.read_text().replace("old", "newer"))
    assert code_hash(module.Mine) == before != code_hash(importlib.reload(module).Mine)


def variant(**attributes):
    return type("Variant", (Shout,), attributes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"architecture": Shout(Shout.Settings())}, "Pass the class itself"),
        ({"architecture": variant(name="../up")}, "needs a `name`"),
        ({"architecture": variant(name="editor")}, "has a system named 'editor'"),
        ({"architecture": [Shout, variant()]}, "Two systems are named 'shout'"),
        ({"architecture": variant(fit=stylegauge.System.fit)}, "needs both"),
        ({"architecture": variant(Settings=dict)}, "must be a dataclass"),
        ({"architecture": variant(rewrite=lambda *_: ["one"])}, "one string per text"),
        ({"architecture": Shout, "keep_models": True}, "has no save"),
        ({"architecture": Shout, "marks": 0}, "--marks must be at least 1"),
        ({"architecture": Shout, "speed": 1}, "--speed is not a setting"),
    ],
)
def test_mistakes_in_a_users_system(reviews, tmp_path, options, message):
    with pytest.raises(UserError, match=message):
        stylegauge.retrain(reviews, tmp_path, seeds=1, shard="1/1", **options)


def test_a_card_gives_a_score_that_has_no_interval():
    dataset = {"name": "d", "config": "transfer", "train_rows": 2, "train_hash": "0"}
    dataset |= {"hub_id": None, "corpus": None, "note": None}
    record = {"architecture": "a", "card": {"summary": "A."}, "dataset": dataset, "settings": {}}
    record |= {"styles": ["x", "y"], "seed": 0, "pretrained": None, "versions": {"stylegauge": "1"}}
    system = {"accuracy": {"value": 1.0, "low": None, "high": None}, "runs": [{}]}
    audit = {"systems": {"a": system}, "test": {"split": "test"}, "judge": None}
    audit |= {"signatures": {"input_bleu": "nrefs:1"}}
    card = rewriter_card(record, audit, {"accuracy": ".1%", "input_bleu": ".1f"})
    assert "| `accuracy` | 100.0% |" in card and "None" not in card
