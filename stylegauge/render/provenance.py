"""The table of all that is needed to run a study again."""

from collections.abc import Iterator, Mapping

from stylegauge.render.document import ReportTable


def provenance_table(results: Mapping[str, object], keys: list[str]) -> ReportTable:
    """A row for each value under these `keys` of the results."""
    pairs = list(_flattened({key: results[key] for key in keys}))
    return ReportTable(
        "settings",
        "Settings, data and versions.",
        ["Name", "Value"],
        [[name, value] for name, value in pairs],
        [{"name": name, "value": value} for name, value in pairs],
        text_columns=2,
    )


def _flattened(values: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield prefix + name, ", ".join(map(str, value))
        elif value is not None:
            yield prefix + name, str(value)
