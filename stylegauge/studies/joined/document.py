"""The report of several audits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from stylegauge.render.document import Block, Document, Paragraph, Section
from stylegauge.render.numbers import counted, listed
from stylegauge.studies.audit.report.summary import summary
from stylegauge.studies.audit.results import real_systems
from stylegauge.studies.joined.results import JoinedResults
from stylegauge.studies.joined.table import joined_table


def joined_document(results: JoinedResults, rows: None, columns: Sequence[str] = ()) -> Document:
    audits = results["audits"]
    table = joined_table(audits, columns or results["settings"]["metric"])
    summaries = {name: summary(audit) for name, audit in audits.items()}
    findings: list[Block] = [
        replace(each, lead=f"{name}: {each.lead}", in_terminal=True)
        for name, each in summaries.items()
    ]
    counts = Counter(name for audit in audits.values() for name in real_systems(audit))
    shared = sum(count == len(audits) for count in counts.values())
    text = "Systems are matched by name, and tested within each audit only."
    if doubted := [name for name, each in summaries.items() if each.tone != "good"]:
        text += f" Before you quote the table, read the findings on {listed(doubted)} below."
    lead = f"{shared} of {counted(len(counts), 'system')} {'is' if shared == 1 else 'are'} in"
    opening = Paragraph(text, f"{lead} every audit.", "unsure" if doubted else "plain")
    method: list[Block] = [Paragraph(note) for note in table.notes]
    sections = [Section("Findings", findings), Section("Method", method)]
    return Document("Is the gain real?", listed(list(audits)), [opening], sections, table)
