"""Whether another classifier, trained on the user's own rows, does better on the held-out ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylegauge.progress import log
from stylegauge.stats.intervals import clustered_share
from stylegauge.stats.remedies import TriedRemedy, judge_remedies
from stylegauge.stats.topic_confounding import CodedRows, balanced_accuracy, balanced_gain, coded
from stylegauge.stats.topic_reliance import attributable_risk, shows_reliance
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.studies.shortcut.results import Outcome, RemediesStatus, ShortcutRemedies
from stylegauge.trainers.classifiers.remedies import try_remedies

NOTABLE_CHANGE = 0.01  # of an accuracy; a smaller one does not show in whole percent


@dataclass(frozen=True)
class Tested:
    """The model's held-out rows and its outcome, with which other predictions are compared."""

    inputs: Inputs
    rows: CodedRows
    clusterings: Sequence[CodedRows]
    outcome: Outcome
    seed: int

    def outcome_of(self, predictions: np.ndarray) -> Outcome:
        """Other predictions for the same rows, measured as the model's are."""
        correct, generator = predictions == self.rows.labels, np.random.default_rng(self.seed)
        others = [replace(each, predictions=predictions) for each in self.clusterings]
        return {
            "pull": attributable_risk(others, generator, adjust_for_hardness=True),
            "accuracy": clustered_share(correct, self.rows.groups),
            "balanced_accuracy": balanced_accuracy(self.rows, correct),
        }


def no_remedies(status: RemediesStatus) -> ShortcutRemedies:
    """The result where none was tried."""
    return {
        "status": status,
        "tried": {},
        "recommended": None,
        "shortcut_remains": False,
        "rows_reward_shortcut": False,
    }


def measure_remedies(tested: Tested, model: object) -> ShortcutRemedies:
    """Each remedy's gain is in balanced accuracy. The tested `model` is not tried again."""
    inputs, train = tested.inputs, tested.inputs.train_split()
    if train is None or not inputs.held_out.texts:
        return no_remedies("no_training_texts")
    log.info(f"Trying other classifiers on the {len(train.texts):,} training rows")
    places = coded(train.styles, sorted(set(inputs.held_out.labels)))
    without = [model] if isinstance(model, str) else []
    outcomes, candidates = {}, {}
    for name, said in try_remedies(train, inputs.held_out.texts, without).items():
        outcomes[name] = tested.outcome_of(places[said])
        gain, p = balanced_gain(tested.rows, places[said])
        candidates[name] = TriedRemedy(gain, p, reliance=outcomes[name]["pull"])
    trials, best = judge_remedies(candidates, tested.outcome["pull"])
    remedies = no_remedies("tried" if trials else "none_applies")
    remedies["tried"] = {name: {**outcomes[name], **trials[name]} for name in trials}
    if best is not None:
        loss = tested.outcome["accuracy"]["value"] - outcomes[best]["accuracy"]["value"]
        gains = trials[best]["gain"]["value"] > 0
        remedies["recommended"] = best
        remedies["shortcut_remains"] = shows_reliance(outcomes[best]["pull"])
        remedies["rows_reward_shortcut"] = gains and loss > NOTABLE_CHANGE
    return remedies
