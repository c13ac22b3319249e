"""The judge that a user supplies. It needs no train split, so a published metric can use it."""

from collections.abc import Iterable
from os import PathLike

from stylegauge.errors import UserError
from stylegauge.judges.function import FunctionJudge
from stylegauge.judges.labels import LabelMap
from stylegauge.judges.pretrained import PipelineJudge, TransformerJudge
from stylegauge.judges.protocol import Judge


def as_judge(
    supplied: object,
    styles: Iterable[str],
    label_map: LabelMap = None,
    trust_remote_code: bool = False,
) -> Judge:
    """A model's folder or Hub id, a pipeline or a function, as a judge of `styles`."""
    if isinstance(supplied, str | PathLike):
        return TransformerJudge(supplied, styles, label_map, trust_remote_code)
    if type(supplied).__name__ == PipelineJudge.name:  # so that a function needs no transformers
        return PipelineJudge(supplied, styles, label_map)
    if callable(supplied):
        return FunctionJudge(supplied, styles, label_map)
    raise UserError("The judge must be a model's folder or Hub id, or a function of texts.")
