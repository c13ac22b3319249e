"""The overlap study's verdict, in words drawn from its numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import counted, listed, number, with_interval
from stylegauge.stats.cross_overlap import MIN_TEST_CHUNKS, RULED_OUT_DROP
from stylegauge.studies.overlap.results import ResultsForK, Topics


def verdicts(per_k: Mapping[str, ResultsForK]) -> list[Paragraph]:
    """The numbers of styles with one finding share a paragraph, which has the first's figures."""
    alike: dict[tuple[str, str], list[str]] = {}
    for k, result in per_k.items():
        alike.setdefault((result["verdict"], verdict(k, result).tone), []).append(k)
    return [verdict(ks[0], per_k[ks[0]], ks[1:]) for ks in alike.values()]


def verdict(k: str, result: ResultsForK, also: Sequence[str] = ()) -> Paragraph:
    """The finding for one number of styles, and what to do about it. It holds for those `also`."""
    code, drop = result["verdict"], result["drop"]
    unshifted, shifted, overlap_trained = (
        f"{result[name]['value']:.0%}"
        for name in ("own_accuracy", "shifted_accuracy", "overlap_trained_accuracy")
    )
    lowest, highest = result["alphas"][0], result["alphas"][-1]
    topics, folds = result["topics"], result["folds"]
    style, content, contents, unit = (
        ("label", "topic", "topics", "text") if topics else ("style", "content", "content", "chunk")
    )
    subject = "the topic" if topics else "content"
    trained = f"where each {style} has its own {contents}" if lowest == 0 else f"at α = {lowest}"
    tested = (
        f"once {subject} no longer gives the {style} away" if highest == 1 else f"at α = {highest}"
    )
    retrained = (
        f"with the same {contents} in every {style}" if highest == 1 else f"at α = {highest}"
    )
    scores = (
        f"{f'With {k} {style}s and trained' if also else 'Trained'} {trained}, it scores "
        f"{unshifted} on its own test set, and {shifted} {tested} (chance is "
        f"{1 / int(k):.0%}{f'; {folds}-fold cross-validation' if folds else ''})."
    )
    span = f"{number(drop['low'], 100)} to {number(drop['high'], 100)} points"
    or_seeds = "" if result["runs_coincide"] else ", or more seeds"
    ends = (topics["lowest_alpha"], topics["highest_alpha"]) if topics else (0, 1)
    limited = "" if ends == (0, 1) else " These topics allow no wider range of α."
    lead, tone, detail = {
        "shortcut": (
            f"The classifier takes the {content} shortcut.",
            "bad",
            f"Trained {retrained}, it scores {overlap_trained} on that harder test.",
        ),
        "drop_only": (
            f"Accuracy depends on {subject}, but overlap was not shown to help.",
            "unsure",
            f"The drop is {span}, but those texts may just be harder. Trained {retrained}, it "
            f"scores {overlap_trained} on them, and is not shown to lose less."
            if topics
            else f"The drop is {span}, but models with more overlap do not clearly travel better.",
        ),
        "no_shortcut": (
            "No shortcut was found.",
            "good",
            f"The drop is {span} (95% interval).{limited}",
        ),
        "narrow_grid": (
            "The range of α is too narrow to tell.",
            "unsure",
            f"The drop is {span}, but only a grid with α = {ends[0]:g} and α = {ends[1]:g} can "
            "rule a shortcut out.",
        ),
        "nothing_learned": (
            f"The classifier learned neither style nor {content}.",
            "unsure",
            "That is not clearly above chance. Train longer, or on more text.",
        ),
        "too_small": (
            "The data is too small to tell.",
            "unsure",
            f"With {result['test_chunks']} test {unit}s the drop is {span}. A verdict needs "
            f"{MIN_TEST_CHUNKS} {unit}s in every test set, and an interval that lies above 0 or "
            f"below {RULED_OUT_DROP * 100:.0f} points. Use more text{or_seeds}.",
        ),
    }[code]
    detail += (_own_data(result, topics) if topics else "") + _advice(result)
    if left_out := result["left_out"]:
        detail += (
            f" The test sets together leave out {counted(left_out, 'row')} whose text is also a "
            "training text."
        )
    in_data = result["data_shortcut"]
    if in_data and in_data["is_weak"] and code != "shortcut":
        tone = "unsure"
        detail += (
            " But the data holds too weak a shortcut to test anything: the subject alone gives "
            f"only {in_data['accuracy']['value']:.0%} at α = 0. Build it with --order subject."
        )
    heading = f"With {listed([k, *also])} {style}s, {lead[0].lower()}{lead[1:]}"
    return Paragraph(f"{scores} {detail}", heading, tone)


def _own_data(result: ResultsForK, topics: Topics) -> str:
    """Where the user's own train split lies on the curve."""
    alphas, alpha = result["alphas"], topics["training_alpha"]
    said = f" Your own train split has the overlap α = {alpha:.2f}"
    if result["verdict"] not in ("shortcut", "drop_only"):
        return f"{said}."
    if not topics["is_confounded"]:
        said += (
            ", near or above the highest that was studied"
            if alphas[-1] < 1
            else ", so it offers little of this shortcut"
        )
        said += "."
    else:
        nearest = alphas.index(topics["nearest_alpha"])
        row = np.mean(result["accuracy"], axis=0)[nearest]
        said += (
            f". Trained at α = {alphas[nearest]}, the classifier scores {row[nearest]:.0%} on its "
            f"own test set and {row[-1]:.0%} on the harder one."
        )
    if topics["are_found"]:
        said += " The topics were found by clustering, and may reflect some style too."
    return said


def _advice(result: ResultsForK) -> str:
    """What to add to the verdict. It names a remedy only where one was measured to help."""
    remedies, topics = result["remedies"], result["topics"]
    if not remedies or not remedies["trials"]:
        return ""
    best, alpha = remedies["recommended"], remedies["train_alpha"]
    if best is None:
        or_overlap = " Training data with more overlap does." * remedies["overlap_helps"]
        gain = max((t["gain"] for t in remedies["trials"].values()), key=lambda g: g["value"])
        return (
            f" No other classifier that was tried ({', '.join(remedies['trials'])}) does clearly "
            f"better when trained at α = {alpha}: the best gains {with_interval(gain, 100)} "
            f"points.{or_overlap}"
        )
    accuracy = remedies["trials"][best]["accuracy"]["value"]
    if not topics:
        return (
            f" Without such data, use --model {best}: trained on the same confounded rows, it "
            f"scores {accuracy:.0%} there."
        )
    use = "Use" if topics["is_confounded"] else "On more confounded data, use"
    return (
        f" {use} --model {best}: trained at α = {alpha}, it scores {accuracy:.0%} on the harder "
        f"test, against this classifier's {remedies['studied_accuracy']:.0%}."
    )
