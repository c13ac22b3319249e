"""The overlap study's verdict, in words drawn from its numbers."""

from stylegauge.core.cross_overlap import MIN_TEST_CHUNKS, RULED_OUT_DROP
from stylegauge.reports.document import Paragraph
from stylegauge.reports.numbers import number
from stylegauge.studies.overlap.results import ResultsForK


def verdict(k: str, result: ResultsForK) -> Paragraph:
    """The finding for one number of styles, and what to do about it."""
    code, drop = result["verdict"], result["drop"]
    unshifted, shifted, overlap_trained = (
        f"{result[name]['value']:.0%}"
        for name in ("own_accuracy", "shifted_accuracy", "overlap_trained_accuracy")
    )
    lowest, highest = result["alphas"][0], result["alphas"][-1]
    trained = "where each style has its own content" if lowest == 0 else f"at α = {lowest}"
    tested = "once content no longer gives the style away" if highest == 1 else f"at α = {highest}"
    retrained = "with the same content in every style" if highest == 1 else f"at α = {highest}"
    scores = (
        f"Trained {trained}, it scores {unshifted} on its own test set, and {shifted} {tested} "
        f"(chance is {1 / int(k):.0%})."
    )
    span = f"{number(drop['low'], 100)} to {number(drop['high'], 100)} points"
    or_seeds = "" if result["runs_coincide"] else ", or more seeds"
    lead, tone, detail = {
        "shortcut": (
            "The classifier takes the content shortcut.",
            "bad",
            f"Trained {retrained}, it scores {overlap_trained} on that harder test.",
        ),
        "drop_only": (
            "Accuracy depends on content, but overlap was not shown to help.",
            "unsure",
            f"The drop is {span}, while the interval of the HOA reaches zero or below.",
        ),
        "no_shortcut": (
            "No shortcut was found.",
            "good",
            f"The drop is {span} (95% interval).",
        ),
        "narrow_grid": (
            "The range of α is too narrow to tell.",
            "unsure",
            f"The drop is {span}, but only a grid with α = 0 and α = 1 can rule a shortcut out.",
        ),
        "nothing_learned": (
            "The classifier learned neither style nor content.",
            "unsure",
            "That is not clearly above chance. Train longer, or on more text.",
        ),
        "too_small": (
            "The data is too small to tell.",
            "unsure",
            f"With {result['test_chunks']} test chunks the drop is {span}. A verdict needs "
            f"{MIN_TEST_CHUNKS} chunks in every test set, and an interval that lies above 0 or "
            f"below {RULED_OUT_DROP * 100:.0f} points. Use more text{or_seeds}.",
        ),
    }[code]
    if (robust := result["robust"]) and robust["gain"]["low"] > 0:
        detail += (
            " Without such data, use --model robust: trained on the same confounded rows, it "
            f"scores {robust['accuracy']['value']:.0%} there."
        )
    in_data = result["data_shortcut"]
    if in_data and in_data["is_weak"] and code != "shortcut":
        tone = "unsure"
        detail += (
            " But the data holds too weak a shortcut to test anything: the subject alone gives "
            f"only {in_data['accuracy']['value']:.0%} at α = 0. Build it with --order subject."
        )
    return Paragraph(f"{scores} {detail}", f"k = {k}: {lead}", tone)
