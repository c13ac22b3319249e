"""What the metrics that ask a language model share."""

import re
from collections.abc import Collection, Iterator
from dataclasses import asdict

import numpy as np

from stylegauge.arguments import PathLike
from stylegauge.errors import UserError
from stylegauge.files.brief import Brief
from stylegauge.files.storage import fingerprint
from stylegauge.metrics.protocol import UNNAMED, Metric, Workload

_SERVER_TOKENS = 1024  # a server's model may think before it answers
_LOCAL_TOKENS = 2  # a digit, which a space may precede
_MOST_GAPS = 0.5


class AskedOfAModel(Metric):
    """Its model runs on this machine, or on the server of --base-url."""

    is_prompted, default_model = True, ""

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        if not model:
            raise UserError(
                f"{self.name} has no default model. Give --metric {self.name}=MODEL: a folder or "
                "Hub id, or with --base-url, the name of a model on that server."
            )
        self.prompter = self.prompting.open(model, trust_remote_code)
        self.model_name = self.prompter.name
        on_server = self.prompting.reply_tokens or _SERVER_TOKENS
        self.max_tokens = _LOCAL_TOKENS if self.prompting.base_url is None else on_server

    def take_test_set(self, workload: Workload) -> None:
        targets = workload.targets
        if targets is None or (UNNAMED in targets and not self.brief.describes_style):
            raise UserError(
                f"{self.name} rates the target style. Give --dataset, --to or --to-file, or "
                "describe the style with --style-guide or --style-examples."
            )
        self.sources, self.targets = workload.sources, targets

    @staticmethod
    def without_runs_of_gaps(values: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The few rows that were rated say little of a run that is mostly gaps."""
        asked = (gaps | ~np.isnan(values)).sum(axis=1)
        return np.where((gaps.sum(axis=1) > _MOST_GAPS * asked)[:, None], np.nan, values)

    def signed(self, wording: str, not_sent: Collection[str], *parts: str) -> str:
        brief = [f"brief:{fingerprint(asdict(self.brief))[:8]}"] * (self.brief != Brief())
        left_out = [f"not sent:{','.join(sorted(not_sent))}"] * bool(not_sent)
        opening = [f"model:{self.model_name}", f"prompts:{wording}", f"tokens:{self.max_tokens}"]
        return "|".join([*opening, *brief, *parts, *left_out])

    def general_caveats(self, not_sent: Collection[str]) -> Iterator[tuple[str, str]]:
        if "temperature" in not_sent:
            yield (
                "rubric_sampled",
                f"{self.model_name} takes no temperature of 0, so each of its ratings is one "
                "random draw.",
            )
        codes = (s for s in self.targets if re.fullmatch(r"(?i)(label|style|class)?[\W_\d]*", s))
        if (code := next(codes, None)) is not None and not self.brief.describes_style:
            yield (
                "rubric_style_names",
                f"The rater knows a style only by its name, and {code!r} says nothing. Name the "
                "styles in words, such as formal, before you trust the model-labelled scores.",
            )
