"""`make lint` gives this to mypy, which fails on an ignore that no error needs.

So each line proves that mypy rejects a report that reads a key which its study does not write.
"""

from stylegauge.studies.audit.results import AuditResults
from stylegauge.studies.overlap.results import OverlapResults
from stylegauge.studies.shortcut.results import ShortcutResults


def report(audit: AuditResults, overlap: OverlapResults, shortcut: ShortcutResults) -> None:
    print(audit["winner"])  # type: ignore[typeddict-item]
    print(audit["comparisons"][0]["metrics"]["chrf"]["q"])  # type: ignore[typeddict-item]
    print(audit["systems"]["ours"]["seeds"])  # type: ignore[typeddict-item]
    print(overlap["k"]["2"]["advantage"])  # type: ignore[typeddict-item]
    print(shortcut["push"])  # type: ignore[typeddict-item]
