"""The table of named judges, and the choice of an audit's judge and of the attacker's."""

from stylegauge.errors import UserError
from stylegauge.judges.builtin.styles import BUILT_IN, has_built_in_judge
from stylegauge.judges.builtin.word_lists import WordListJudge
from stylegauge.judges.labels import LabelMap
from stylegauge.judges.protocol import Judge, JudgeData, JudgeDescription, styles_in
from stylegauge.judges.supplied import as_judge
from stylegauge.kinds import Kinds

__all__ = ["BUILT_IN", "JUDGES", "Judge", "JudgeDescription", "internal_classifier", "load_judge"]

JUDGES: Kinds[type[Judge]] = Kinds(
    "stylegauge.judges",
    {
        "ngram": "ngram:NgramJudge",
        BUILT_IN: "builtin.judge:BuiltInJudge",
    },
)


def load_judge(
    choice: object, task: JudgeData, label_map: LabelMap, trust_remote_code: bool
) -> Judge | None:
    """`choice` is a name, a model, a function of texts, "none", or None for `ngram` if it can."""
    if choice == "none" or (choice is None and task.train is None):
        return None
    if task.targets is None:
        raise UserError("A judge needs the target style. Give --to STYLE or --to-file FILE.")
    choice = "ngram" if choice is None else choice
    if choice in JUDGES:
        return JUDGES[str(choice)].for_task(task, label_map)
    return as_judge(choice, styles_in(task), label_map, trust_remote_code)


def internal_classifier(task: JudgeData) -> Judge:
    """The attacker's: single words, from half of the training rows, so that it is not the judge."""
    if task.train is None and task.targets and has_built_in_judge(task.targets, styles_in(task)):
        return WordListJudge(task.targets)
    if task.train is None:
        raise UserError(
            "--attack needs a classifier of its own. Give --dataset, or --attack-model."
        )
    from stylegauge.judges.ngram import NgramJudge, shuffled_by_style

    half = task.train.take(shuffled_by_style(task.train)[::2])
    return NgramJudge(half, 1, styles_in(task), None)
