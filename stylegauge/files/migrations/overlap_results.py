"""The results of `overlap`. The limits here are those of version 1, and must not follow others."""

from typing import Any


def to_2(results: dict[str, Any]) -> None:
    """Every key is present, `robust` is under `remedies`, and what reports decided is stored."""
    results.setdefault("models", {})
    results.setdefault("warnings", [])
    for key in ("license", "language"):  # the earliest studies, one in the manual, lack these
        results["dataset"].setdefault(key, None)
    for result in results["k"].values():
        for key in ("data_shortcut", "remedies", "folds", "topics", "left_out"):
            result.setdefault(key, None)
        alphas, robust = result["alphas"], result.pop("robust", None)
        if robust and not result["remedies"]:  # all that release 0.1.0 tried
            helps = robust["gain"]["low"] > 0
            result["remedies"] = {
                "train_alpha": alphas[0],
                "studied_accuracy": result["shifted_accuracy"]["value"],
                "trials": {"robust": {**robust, "helps": helps}},
                "recommended": "robust" if helps else None,
            }
        if remedies := result["remedies"]:
            with_overlap = result["overlap_trained_accuracy"]["low"]
            remedies["overlap_helps"] = with_overlap > remedies["studied_accuracy"]
            for trial in remedies["trials"].values():
                trial.update(p=None, reason="gains" if trial["helps"] else "not_shown")
        if topics := result["topics"]:
            own = topics["training_alpha"]
            topics["is_confounded"] = own < alphas[-1] - 0.05
            topics["nearest_alpha"] = min((abs(alpha - own), alpha) for alpha in alphas[:-1])[1]
