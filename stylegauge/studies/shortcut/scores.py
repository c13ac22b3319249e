"""A detector's scores: their column, their direction and their threshold."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stylegauge.errors import UserError
from stylegauge.files.tables.table import Table, label_key, shown
from stylegauge.progress import log
from stylegauge.stats.detection import auroc, usual_threshold
from stylegauge.studies.shortcut.command import ShortcutOptions
from stylegauge.text.escaping import printable

_NO_SCORE = re.compile(r"|-|#?n/?a|null|none|[-+]?(nan|inf|infinity)|#[a-z/0]+[!?]", re.I)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_GROUPED = re.compile(r"[-+−]?\d{1,3}([ .'’]\d{3})+([.,]\d+)?")


@dataclass(frozen=True)
class DetectorScores:
    """A score per row, or NaN. One beyond `threshold` flags its row as `positive`."""

    values: np.ndarray
    positive: str
    direction: Literal["high", "low"]
    threshold: float
    is_threshold_given: bool

    @property
    def sign(self) -> int:
        """Times this, a higher score means `positive`."""
        return 1 if self.direction == "high" else -1

    @property
    def flagged(self) -> np.ndarray:
        return self.sign * self.values > self.sign * self.threshold


def read_scores(table: Table, column: str) -> np.ndarray:
    """NaN where the detector gave no score."""
    cells = table.names(column, may_be_blank=True)
    given = {row: cell for row, cell in enumerate(cells) if not _NO_SCORE.fullmatch(cell)}
    if not given:
        raise UserError(f"{table.origin} has no score in its column {column}. Check --score.")
    with_comma = [row for row, cell in given.items() if "," in cell]
    if 0 < len(with_comma) < len(given) and all(_THOUSANDS.fullmatch(cells[r]) for r in with_comma):
        if not any("." in cell for cell in given.values()):
            raise UserError(
                f"{table.place(with_comma[0])}: the comma in {shown([cells[with_comma[0]]])} may "
                f"mark thousands or decimals. Write {column} with no comma."
            )
        given = {row: cell.replace(",", "") for row, cell in given.items()}
    values = np.full(len(cells), np.nan)
    for row, cell in given.items():
        if (value := _finite(cell)) is None:
            raise UserError(
                f"{table.place(row)}: {column} holds {shown([cell])}, which is no finite number. "
                "Correct it, or leave it blank."
            )
        values[row] = value
    return values


def detector_scores(
    values: np.ndarray, labels: list[str], options: ShortcutOptions
) -> DetectorScores:
    """What the options leave open is taken from the rows that have a score."""
    if options.score_direction not in (None, "high", "low"):
        raise UserError(f"--score-direction takes high or low, not {options.score_direction!r}.")
    direction: Literal["high", "low"] = "low" if options.score_direction == "low" else "high"
    sign, is_scored = 1 if direction == "high" else -1, ~np.isnan(values)
    rising, truth = sign * values[is_scored], np.array(labels)[is_scored]
    kinds = sorted(set(labels))
    if options.positive is None and len(kinds) > 2:
        raise UserError(
            f"Say which of {shown(kinds)} a {direction} score means, with --positive LABEL."
        )
    positive = kinds[1] if options.positive is None else positive_label(options.positive, labels)
    area = auroc(rising, truth == positive, np.arange(len(truth)))
    if area is None:
        raise UserError(
            f"Only rows labelled {shown(sorted(set(truth)))} have a score. Give scores both of "
            "the label to detect and of the others."
        )
    if options.positive is None:
        positive = kinds[area["value"] >= 0.5]
        said = f"A {direction} score is taken to mean {positive!r}. --positive changes that."
        log.info(printable(said))
    elif options.score and options.score_direction is None and area["high"] < 0.5:
        raise UserError(
            f"The rows labelled {positive!r} have the lower values of {options.score}: the AUROC "
            f"is {area['value']:.3f}. If a low score means {positive!r}, add --score-direction "
            f"low, which gives {1 - area['value']:.3f}. If the detector really is that wrong, add "
            "--score-direction high."
        )
    if options.threshold is None:
        usual = sign * usual_threshold(rising[truth != positive])
        return DetectorScores(values, positive, direction, usual, is_threshold_given=False)
    if (threshold := _finite(str(options.threshold))) is None:
        raise UserError(f"--threshold takes a number, not {options.threshold!r}.")
    return DetectorScores(values, positive, direction, threshold, is_threshold_given=True)


def positive_label(name: str, labels: list[str]) -> str:
    """`--positive`, as the labels spell it."""
    spelling = {label_key(label): label for label in sorted(set(labels))}
    if label_key(name) not in spelling:
        raise UserError(f"--positive takes one of {shown(spelling.values())}, not {name!r}.")
    return spelling[label_key(name)]


def _finite(text: str) -> float | None:
    """A decimal comma, its thousands and a percent sign are read as spreadsheets write them."""
    text = unicodedata.normalize("NFKC", text)
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[ '’]|\.(?=.*,)", "", text)
    try:
        value = float(text.replace(",", ".").replace("−", "-").removesuffix("%"))
    except ValueError:
        return None
    return value / (100 if text.endswith("%") else 1) if math.isfinite(value) else None
