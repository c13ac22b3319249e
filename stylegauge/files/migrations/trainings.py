"""What trainings leave behind: conditions, checkpoints, finished runs and prompted models."""

from collections.abc import Mapping, Sequence
from typing import Any

Conditions = dict[str, Any]

# The settings that the GRU gained after release 0.1.0, with the values under which it trains as it
# did there. Release 0.2.0 stored none of them where all had these values, and lacked the last two.
ADDED_TO_GRU = {"style_swaps": 0.0, "lambda_lm": 0.25, "lambda_pos": 0.05}
ADDED_TO_GRU |= {"standardise_z": False, "detach_end": False}
_FILED_TOGETHER = ("gru", "editor")


def is_gru(conditions: Conditions) -> bool:
    return {"word_slips", "tie_output", "classifier_filters"} <= conditions.keys()


def upgraded_conditions(conditions: Conditions) -> Conditions:
    """The settings of a training, by today's names. A study's conditions.json has no version."""
    if {"attention_dropout", "revision"} <= conditions.keys():  # a pretrained classifier
        return {"balance_topics": False, "frozen_layers": 0} | conditions
    if not is_gru(conditions):
        return conditions
    is_first_phase = "lambda_c" not in conditions  # which reads no weight of a loss
    added = ["style_swaps"] if is_first_phase else ADDED_TO_GRU
    return conditions | {name: ADDED_TO_GRU[name] for name in added if name not in conditions}


def filed_together(
    by_family: Mapping[str, Conditions], without_family: Sequence[Conditions]
) -> dict[str, Conditions]:
    """The families whose runs stay in a folder that names no family, with its conditions.

    Release 0.1.0 filed the GRUs and the editor there, under the settings of both.
    `without_family` are the conditions of each such folder of the study.
    """
    families = [family for family in _FILED_TOGETHER if family in by_family and without_family]
    if not families:
        return {}
    wanted = {key: value for family in families for key, value in by_family[family].items()}
    # There are two while an --overwrite is unfinished.
    stored = max(without_family, key=lambda stored: stored | wanted == stored)
    return dict.fromkeys(families, stored | wanted)


def checkpoint_to_2(record: dict[str, Any]) -> None:
    record["conditions"] = upgraded_conditions(record["conditions"])


def run_to_2(run: dict[str, Any]) -> None:
    if "predictions" in run:
        # An overlap study of release 0.1.0 keeps its results, unless --folds asks for more.
        run.setdefault("may_be_folded", False)
    if "replies" in run:
        rejected = {reply["ending"] for reply in run["replies"]} & {"rejected"}
        run["not_final"] = sorted({*run.get("not_final", ()), *rejected})
        run.setdefault("answered_by", [])
        run.setdefault("not_sent", [])


def prompted_model_to_2(saved: dict[str, Any]) -> None:
    saved.setdefault("path_removed", False)
