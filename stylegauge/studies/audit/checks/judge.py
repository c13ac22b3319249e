"""Whether there are a judge and models that a verdict can rest on, and how good the judge is."""

from collections.abc import Iterator
from dataclasses import replace

from stylegauge.judges.builtin.styles import capitals_are_style
from stylegauge.studies.audit.checks.protocol import Check, Find, Finding, Severity, its_verdicts
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.results import JudgeResults, direction_in_words

_WEAK = 0.8
_SURFACE_LOSS = 0.1


def _obstacle(code: str, headline: str, advice: str, otherwise: Find = lambda _: ()) -> Check:
    """`Instruments` meets these. They withhold nothing where ratings or the user's axes decide."""

    def find(evidence: Evidence) -> Iterator[Finding]:
        met = evidence.instruments.obstacle
        if met and met.code == code:
            yield Finding(met.cause, cure=met.cure, withholds=not evidence.user_chose_axes)
        else:
            yield from otherwise(evidence)

    check = Check(code, Severity.DOUBT, headline, withholds=its_verdicts, find=find)
    return replace(check, advice=advice, is_obstacle=True, faults_estimate=True)


def _without_a_judge(evidence: Evidence) -> Iterator[Finding]:
    if evidence.judge is None:
        yield Finding("There is no judge of the style, so no accuracy.", withholds=False)


def _models_of_another_language(evidence: Evidence) -> Iterator[Finding]:
    """Such a model never gives a verdict, even where the user chose it."""
    if foreign := evidence.instruments.foreign_metrics(evidence.workload):
        names = {name for metric in foreign for name in (metric.name, *metric.comes_with)}
        is_met = evidence.instruments.obstacle is not None and not evidence.user_chose_axes
        yield Finding(
            "Some or all of the texts are not in English, and these metrics do "
            f"not know their language: {', '.join(metric.title for metric in foreign)}. Their "
            "scores mean little here.",
            cure="leave them out or, where they take a model, give one of the language, as in "
            "--metric perplexity=MODEL or --judge MODEL",
            withholds=not is_met and not names.isdisjoint(evidence.contest.axes),
        )


NO_JUDGE = _obstacle(
    "no_judge",
    "there is no judge of style",
    "give --to with a built-in style, or --style-examples",
    _without_a_judge,
)
JUDGE_FAILS = _obstacle(
    "judge_fails",
    "the judge of style fails its test on these texts",
    "check --to, or give another --judge",
)
JUDGE_UNTESTED = _obstacle(
    "judge_untested", "the judge is untested", "give references in the target style"
)
NOT_ENGLISH = _obstacle(
    "not_english",
    "some metrics do not know the language of the texts",
    "give them models of that language",
    _models_of_another_language,
)
UNKNOWN_LANGUAGE = _obstacle(
    "unknown_language",
    "the default models do not know the language",
    "check --language, or give --ratings",
)
UNAVAILABLE = _obstacle(
    "models_unavailable",
    "the models of quality could not be downloaded",
    "run the command once online",
)
NAME_TAKEN = _obstacle(
    "name_taken", "a score of yours has the name of stylegauge's own", "rename it"
)


def _accuracy(judge: JudgeResults | None) -> float | None:
    """None also for a style of degree, which a source may have, and a good rewrite lack."""
    is_known = judge is not None and not judge["is_graded"]
    return judge["accuracy"]["value"] if is_known and judge and judge["accuracy"] else None


def _may_be_right(evidence: Evidence) -> bool:
    """Where nothing says that the sources lack the style, a built-in judge is believed."""
    is_built_in = evidence.judge is not None and evidence.judge["is_built_in"]
    return is_built_in and evidence.task.source_styles is None


@Check(
    "weak_judge",
    Severity.DOUBT,
    "the judge of style is often wrong on text that people wrote",
    advice="give a better --judge, or have people rate a sample",
)
def weak_judge(evidence: Evidence) -> Iterator[Finding]:
    if not (judge := evidence.judge) or (accuracy := _accuracy(judge)) is None:
        return
    missed = [
        f"{estimate['value']:.0%} {direction_in_words(direction)}"
        for direction, estimate in judge["accuracy_on_rewrites"].items()
        if estimate["value"] < _WEAK
    ]
    if accuracy < _WEAK and not _may_be_right(evidence):
        cure = "check the label map and the target styles" * (accuracy < 0.5)
        text = f"The judge is right on only {accuracy:.0%} of the {judge['tested_on']}."
        yield Finding(text, cure=cure)
    elif accuracy >= _WEAK and missed:
        yield Finding(
            f"The judge is right on {accuracy:.0%} of the {judge['tested_on']}, but of the human "
            f"rewrites it accepts only {', and '.join(missed)}. A system that uses the words that "
            "this judge knows can outscore people."
        )


@Check(
    "sources_have_style",
    Severity.CAVEAT,
    "many sources seem to have the target style already",
    advice="check --to, or keep only the sources that lack the style",
)
def sources_have_style(evidence: Evidence) -> Iterator[Finding]:
    accuracy = _accuracy(evidence.judge)
    if accuracy is not None and accuracy < _WEAK and _may_be_right(evidence):
        yield Finding(
            f"To the judge, {1 - accuracy:.0%} of the sources have the target style before they "
            "are rewritten. On those, a system can succeed by changing little."
        )


@Check(
    "judge_reads_surface",
    Severity.DOUBT,
    "the judge is swayed by capitals and punctuation",
    advice="give --normalise, unless those are part of the style",
)
def judge_reads_surface(evidence: Evidence) -> Iterator[Finding]:
    if not (judge := evidence.judge) or (accuracy := _accuracy(judge)) is None:
        return
    changes = {
        "without capitals and punctuation": judge["accuracy_stripped"],
        "once capitals, spacing and a final stop are tidied": judge["accuracy_tidied"],
    }
    falls = [
        f"to {estimate['value']:.0%} {change}"
        for change, estimate in changes.items()
        if estimate and accuracy - estimate["value"] > _SURFACE_LOSS
    ]
    if falls and not (capitals_are_style(evidence.task.targets or ()) or "learned" in judge):
        yield Finding(
            f"The judge's accuracy falls from {accuracy:.0%} {', and '.join(falls)}. A system can "
            "sway it without changing a word."
        )
