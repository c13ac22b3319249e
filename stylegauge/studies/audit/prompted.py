"""What an audit adds for a system that was prompted: its prompts, and its raw replies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from stylegauge.files.tables.names import PROMPT_NAME
from stylegauge.inference.prompter import RawReply
from stylegauge.stats.intervals import Measurement, wording_share
from stylegauge.studies.audit.results import ByPrompt, SystemResults

FAULTY_ENDINGS = {
    "refused": "refused",
    "empty": "empty",
    "cut_off": "cut off at the token limit (--max-new-tokens allows more)",
    "too_long": "missing because the prompt is too long for the model",
    "rejected": "missing because the server rejected the request (a repeat asks again)",
}


@dataclass(frozen=True)
class PromptedRuns:
    """Each run's prompt. Only `retrain` knows the model and its `replies` [run][row]."""

    prompts: Sequence[str]
    replies: Sequence[Sequence[RawReply]] = ()
    model: str | None = None

    @property
    def prompt_numbers(self) -> np.ndarray | None:
        """None with one prompt, whose seeds are all the runs that there are."""
        names = list(dict.fromkeys(self.prompts))
        return np.array(list(map(names.index, self.prompts))) if len(names) > 1 else None

    def on_rows(self, rows: Sequence[int] | None) -> "PromptedRuns":
        replies = self.replies if rows is None else [[run[r] for r in rows] for run in self.replies]
        return PromptedRuns(self.prompts, replies, self.model)

    def add_to(self, summary: SystemResults, measured: Mapping[str, Measurement]) -> None:
        summary["by_prompt"] = self._by_prompt(measured)
        if self.replies:
            summary["reply_counts"] = self.reply_counts()

    def _by_prompt(self, measured: Mapping[str, Measurement]) -> ByPrompt:
        scores = {name: m.runs for name, m in measured.items() if np.isfinite(m.runs).all()}
        numbers, names = self.prompt_numbers, np.array(self.prompts)
        return {
            "of_runs": list(self.prompts),
            "means": {
                prompt: {name: float(runs[names == prompt].mean()) for name, runs in scores.items()}
                for prompt in self.prompts
            },
            "wording_share": {
                name: None if numbers is None else wording_share(runs, numbers)
                for name, runs in scores.items()
            },
        }

    def reply_counts(self) -> dict[str, int]:
        replies = [reply for run in self.replies for reply in run]
        endings = Counter(reply["ending"] for reply in replies)
        return {
            "replies": len(replies),
            **{fault: endings[fault] for fault in FAULTY_ENDINGS},
            "preamble_removed": sum(reply["preamble_removed"] for reply in replies),
            "quotes_removed": sum(reply["quotes_removed"] for reply in replies),
        }

    def columns(self, rows: int) -> dict[str, Sequence[object]]:
        """For `rows.parquet`."""
        columns: dict[str, Sequence[object]] = {
            PROMPT_NAME: [prompt for prompt in self.prompts for _ in range(rows)]
        }
        if replies := [reply for run in self.replies for reply in run]:
            columns["raw_reply"] = [reply["text"] for reply in replies]
            columns["reply_ending"] = [reply["ending"] for reply in replies]
            columns["preamble_removed"] = [reply["preamble_removed"] for reply in replies]
            columns["quotes_removed"] = [reply["quotes_removed"] for reply in replies]
        return columns
