"""What the `results.json` of joined audits holds."""

from typing import Literal, TypedDict

from stylegauge.studies.audit.results import AuditResults


class JoinedSettings(TypedDict):
    """The metrics of --metric, which a redrawing keeps."""

    metric: list[str]


class JoinedResults(TypedDict):
    """Each audit's results, under the name that it has in the table."""

    kind: Literal["joined"]
    format: int
    versions: dict[str, str]
    settings: JoinedSettings
    audits: dict[str, AuditResults]
