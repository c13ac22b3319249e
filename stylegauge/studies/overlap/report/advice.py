"""The remedies that an overlap study tried, in a sentence and in a table."""

from stylegauge.render.document import ReportTable
from stylegauge.render.numbers import spread, with_interval
from stylegauge.studies.overlap.results import Remedies, ResultsForK, is_confounded


def advice(result: ResultsForK) -> str:
    """What to add to the verdict. It names a remedy only where one was measured to help."""
    remedies, topics = result.get("remedies"), result.get("topics")
    if not remedies or not remedies["trials"]:
        robust = result["robust"]  # all that release 0.1.0 tried
        if not robust or robust["gain"]["low"] <= 0:
            return ""
        return _instead_of_parallel_text("robust", robust["accuracy"]["value"])
    best, alpha = remedies["recommended"], remedies["train_alpha"]
    if best is None:
        overlap_helps = result["overlap_trained_accuracy"]["low"] > remedies["studied_accuracy"]
        gain = max((t["gain"] for t in remedies["trials"].values()), key=lambda g: g["value"])
        return (
            f" No other classifier that was tried ({', '.join(remedies['trials'])}) does clearly "
            f"better when trained at α = {alpha}: the best gains {with_interval(gain, 100)} "
            f"points.{' Training data with more overlap does.' if overlap_helps else ''}"
        )
    accuracy = remedies["trials"][best]["accuracy"]["value"]
    if not topics:
        return _instead_of_parallel_text(best, accuracy)
    use = "Use" if is_confounded(topics, result["alphas"][-1]) else "On more confounded data, use"
    return (
        f" {use} --model {best}: trained at α = {alpha}, it scores {accuracy:.0%} on the harder "
        f"test, against this classifier's {remedies['studied_accuracy']:.0%}."
    )


def _instead_of_parallel_text(name: str, accuracy: float) -> str:
    return (
        f" Without such data, use --model {name}: trained on the same confounded rows, it "
        f"scores {accuracy:.0%} there."
    )


def remedies_table(k: str, remedies: Remedies, highest: float) -> ReportTable:
    """Each remedy's accuracy, and its gain over the studied model."""
    trials = remedies["trials"].items()
    return ReportTable(
        f"remedies_k{k}",
        f"Other classifiers for k = {k}, trained at α = {remedies['train_alpha']} and tested at "
        f"α = {highest}: accuracy (%), and the gain over the studied model in points, with 95% "
        f"intervals. “Helps” allows for trying {len(trials)} (Bonferroni).",
        ["Model", "Accuracy", "Gain", "Helps"],
        [
            [
                name,
                with_interval(trial["accuracy"], 100),
                with_interval(trial["gain"], 100),
                "yes" if trial["helps"] else "no",
            ]
            for name, trial in trials
        ],
        [
            {"model": name}
            | spread("accuracy", trial["accuracy"])
            | spread("gain", trial["gain"])
            | {"helps": trial["helps"]}
            for name, trial in trials
        ],
        in_terminal=True,
    )
