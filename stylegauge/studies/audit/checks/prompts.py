"""What qualifies the scores of a system that was prompted."""

from collections.abc import Iterator

from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.prompted import FAULTY_ENDINGS

_ENOUGH_PROMPTS = 3


@Check(
    "rates_itself",
    Severity.CAVEAT,
    "the outputs{of} were rated by the model that wrote them",
    advice="rate with another model",
)
def rates_itself(evidence: Evidence) -> Iterator[Finding]:
    for rater in (metric for metric in evidence.instruments.metrics if metric.is_prompted):
        for name, runs in evidence.prompted.items():
            if runs.model is not None and runs.model == rater.model_name:
                text = (
                    f"{runs.model} both wrote these outputs and rated them, and a model may favour "
                    "its own writing."
                )
                yield Finding(text, name, cure=f"give {rater.name} another model")


@Check(
    "faulty_replies",
    Severity.CAVEAT,
    "some replies{of} are refusals, empty or cut off",
    advice="read them in rows.parquet, and raise --max-new-tokens if many were cut off",
)
def faulty_replies(evidence: Evidence) -> Iterator[Finding]:
    for name, runs in evidence.prompted.items():
        counts = runs.reply_counts()
        if faults := [f"{counts[k]:,} {words}" for k, words in FAULTY_ENDINGS.items() if counts[k]]:
            text = (
                f"Among its {counts['replies']:,} replies are {', '.join(faults)}. Each keeps its "
                "row and is scored. rows.parquet has them under reply_ending."
            )
            yield Finding(text, name)


@Check(
    "one_prompt",
    Severity.CAVEAT,
    "the scores{of} hold for one wording of the prompt",
    cure=f"to cover the wording, give at least {_ENOUGH_PROMPTS} prompts, and 5 if you can",
)
def one_prompt(evidence: Evidence) -> Iterator[Finding]:
    text = "All runs have one prompt, so the intervals and tests hold for that wording alone."
    for name, runs in evidence.prompted.items():
        if len(set(runs.prompts)) == 1:
            yield Finding(text, name)


@Check(
    "few_prompts",
    Severity.CAVEAT,
    "the intervals{of} rest on only two prompts",
    cure="more prompts help more than more seeds",
)
def few_prompts(evidence: Evidence) -> Iterator[Finding]:
    text = (
        "Two prompts say little about how much the wording matters, so the intervals are often "
        "very wide."
    )
    for name, runs in evidence.prompted.items():
        if 1 < len(set(runs.prompts)) < _ENOUGH_PROMPTS:
            yield Finding(text, name)
