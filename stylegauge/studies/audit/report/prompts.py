"""The report's section on prompted systems: how much the wording matters, and their replies."""

from stylegauge.render.document import Block, Paragraph, ReportTable, Section
from stylegauge.render.numbers import listed, number
from stylegauge.studies.audit.report.wording import main_metrics, shown
from stylegauge.studies.audit.results import AuditResults, ByPrompt

_COUNTS = {
    "replies": "replies",
    "refused": "refused",
    "empty": "empty",
    "cut_off": "cut off",
    "too_long": "prompt too long",
    "rejected": "rejected",
    "preamble_removed": "preamble removed",
    "quotes_removed": "quotes removed",
}


def with_several_prompts(results: AuditResults) -> dict[str, ByPrompt]:
    """The systems whose intervals cover the wording."""
    return {
        name: system["by_prompt"]
        for name, system in results["systems"].items()
        if "by_prompt" in system and len(system["by_prompt"]["means"]) > 1
    }


def prompt_sections(results: AuditResults) -> list[Section]:
    """None where no system was prompted."""
    several = with_several_prompts(results)
    blocks: list[Block] = [_wording(results, name, each) for name, each in several.items()]
    if several:
        blocks.append(_prompts_table(results, several))
    systems = results["systems"].items()
    if counts := {name: each["reply_counts"] for name, each in systems if "reply_counts" in each}:
        blocks.append(_replies_table(counts))
    return [Section("Prompts and replies", blocks)] if blocks else []


def _wording(results: AuditResults, name: str, by_prompt: ByPrompt) -> Paragraph:
    prompts = len(by_prompt["means"])
    shares = [
        f"{share:.0%} for {shown(results, metric).label}"
        for metric in main_metrics(results)
        if (share := by_prompt["wording_share"].get(metric)) is not None
    ]
    if shares:
        text = (
            f"Of the variance between its runs, the wording accounts for an estimated "
            f"{listed(shares)}. The rest comes from the seeds."
        )
    elif prompts == len(by_prompt["of_runs"]):
        text = "With one run per prompt, the variance from wording and from seeds cannot be parted."
    else:
        text = "Its runs do not differ in their scores."
    lead = f"The intervals of {name} cover the wording, judged from {prompts} prompts."
    return Paragraph(text, lead, in_terminal=True)


def _prompts_table(results: AuditResults, systems: dict[str, ByPrompt]) -> ReportTable:
    displays = {metric: shown(results, metric) for metric in results["metrics"]}
    main, rows, records = main_metrics(results), [], list[dict[str, object]]()
    for name, by_prompt in systems.items():
        for prompt, means in by_prompt["means"].items():
            runs = by_prompt["of_runs"].count(prompt)
            cells = [number(means.get(m), displays[m].scale, displays[m].places) for m in main]
            rows.append([name, prompt, str(runs), *cells])
            record = {"system": name, "prompt": prompt, "runs": runs}
            records.append(record | {metric: means.get(metric) for metric in displays})
    header = ["system", "prompt", "runs", *(displays[metric].heading for metric in main)]
    return ReportTable("prompts", "Each prompt's mean over its seeds.", header, rows, records, 2)


def _replies_table(counts: dict[str, dict[str, int]]) -> ReportTable:
    return ReportTable(
        "replies",
        "The replies of all runs together. Every one keeps its row and is scored.",
        ["system", *_COUNTS.values()],
        [[name, *(f"{each[key]:,}" for key in _COUNTS)] for name, each in counts.items()],
        [{"system": name, **each} for name, each in counts.items()],
        in_terminal=True,
    )
