"""Rewriting by prompting a language model, on this machine or on a server.

Examples come from the train split, and are drawn anew for each prompt and seed. The rows of a study
have `prompt_name`, `raw_reply`, `preamble_removed`, `quotes_removed` and `reply_ending`, which is
`complete`, `refused`, `empty`, `cut_off`, `too_long` or `rejected`. A note after the rewrite is
never removed. A server may ignore the seed, and a setting that it refuses is listed under
`training.not_sent`.
"""

import copy
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from stylegauge.errors import UserError
from stylegauge.files.location import locate
from stylegauge.files.migrations import newest, upgraded
from stylegauge.files.storage import fingerprint, read_json, to_json
from stylegauge.inference.prompting import Prompting
from stylegauge.progress import log
from stylegauge.trainers.settings import repeated_setting, result_settings, setting
from stylegauge.trainers.systems.prompted.prompts import draw_examples, filled, read_prompts
from stylegauge.trainers.systems.protocol import System, SystemTraining

if TYPE_CHECKING:
    from stylegauge.builders.loading import Split
    from stylegauge.inference.prompter import Prompter, Request
    from stylegauge.inference.server_prompter import ServerPrompter

_FILE = "prompted.json"
_DECODING = ("sampling_temperature", "max_new_tokens", "strip_preamble")


@dataclass(frozen=True)
class PromptedSettings:
    """The model, what it is asked, and how its replies are drawn and read."""

    model: str = setting("", "A folder, a Hub id, or its name at --base-url.")
    prompt: tuple[str, ...] = repeated_setting("A file with {text} and {style} in it; repeat it.")
    examples: int = setting(0, "How many training rows precede the prompt.", least=0)
    sampling_temperature: float = setting(0.7, "0 for the likeliest reply.", least=0)
    max_new_tokens: int = setting(256, "The most tokens in a reply.", least=1)
    strip_preamble: bool = setting(True, "Remove thoughts and “Here is the rewrite:”.")


class Prompted(System):
    """A language model that is asked for each rewrite, and is not trained."""

    name, Settings = "prompted", PromptedSettings
    is_prompted = True
    settings: PromptedSettings

    def __init__(self, settings: PromptedSettings) -> None:
        super().__init__(settings)
        if not settings.model:
            raise UserError(
                "prompted has no default model. Give --model: a folder or Hub id, or with "
                "--base-url, the name of a model on that server."
            )
        self._prompts = read_prompts(settings.prompt)
        self._prompting, self._trust_remote_code = Prompting(), False
        self._needs_server, self._seed = False, 0
        self._lacks_path = False
        self.provenance: dict[str, list[str]] = {}  # of the last `rewrite`, on a server
        self._examples: dict[str, str] = {}
        self._opened: dict[str, Prompter] = {}  # its copies share the loaded model

    def use_model(self, model: str) -> None:
        """For a saved prompt whose model is now somewhere else."""
        self.settings, self._lacks_path = replace(self.settings, model=model), False

    def use_prompting(self, prompting: Prompting, trust_remote_code: bool) -> None:
        self._prompting, self._trust_remote_code = prompting, trust_remote_code
        if self._lacks_path:
            raise UserError(
                f"This prompt was made for a model in a folder named {self.settings.model}, whose "
                "path is never published. Give that model as --prompted-model."
            )
        if self._needs_server and prompting.base_url is None:
            raise UserError(
                f"This prompt was saved for {self.settings.model} on a server, whose address is "
                "never stored. Give --base-url."
            )

    def per_prompt(self) -> dict[str, Self]:
        systems = {name: copy.copy(self) for name in self._prompts}
        for name, system in systems.items():
            system._prompts = {name: self._prompts[name]}
        return systems

    def for_new_run(self) -> Self:
        return copy.copy(self)

    def check_data(self, train: "Split", targets: Collection[str] = ()) -> None:
        if self.settings.examples:
            draw_examples(train, self.settings.examples, "")

    def data_hash(self, train: "Split") -> str:
        pairs = train.pairs() if self.settings.examples else []
        return fingerprint([train.content_hash(), pairs]) if pairs else train.content_hash()

    def fit(self, training: SystemTraining) -> None:
        self.styles, self._seed, prompt = training.train.styles, training.seed, self._prompt
        if self.settings.examples:
            # Were they the same for all prompts, their luck would not show between the prompts.
            seed = fingerprint([training.seed, prompt])
            self._examples = draw_examples(training.train, self.settings.examples, seed)

    def rewrite(self, texts: Sequence[str], targets: Sequence[str]) -> list[str]:
        from stylegauge.inference.prompter import Reply
        from stylegauge.trainers.systems.prompted.replies import read_reply

        self._check_styles(targets)
        settings = self.settings
        rows = [row for row, text in enumerate(texts) if text.strip()]
        # The likeliest reply is the same for all seeds, and is paid for once. But where the server
        # turns out to take no temperature, each run needs a draw of its own.
        for seed in dict.fromkeys([self._seed if settings.sampling_temperature else 0, self._seed]):
            answers = self._prompter.ask([self._request(texts[n], targets[n], seed) for n in rows])
            not_sent = sorted({name for reply in answers for name in reply.not_sent})
            if "temperature" not in not_sent:
                break
        replies = dict(zip(rows, answers, strict=True))
        if server := self._server:
            self.provenance = {
                "answered_by": server.stamp(answers),
                "not_sent": not_sent,
                "not_final": sorted({reply.ending for reply in answers if not reply.is_final}),
            }
        if failed := [row for row, reply in replies.items() if reply.ending == "failed"]:
            raise UserError(
                f"The server gave no reply for {len(failed):,} of {len(texts):,} texts, such as "
                f"number {failed[0] + 1:,}. The other replies are in the cache: repeat the command "
                "to ask for these alone."
            )
        read = [
            read_reply(replies.get(row, Reply("", "complete")), text, settings.strip_preamble)
            for row, text in enumerate(texts)
        ]
        self.raw_replies = [reply for _, reply in read]
        return [output for output, _ in read]

    def _request(self, text: str, style: str, seed: int) -> "Request":
        from stylegauge.inference.prompter import Request

        prompt = self._examples.get(style, "") + filled(self._prompt, text, style)
        return Request(
            prompt, self.settings.max_new_tokens, self.settings.sampling_temperature, seed
        )

    def is_of_another_model(self, run: Mapping[str, Any], text: str, style: str) -> bool:
        """Whether a finished run was answered by another model than the server has now."""
        server, stamp = self._server, run["answered_by"]
        return bool(server and stamp and server.has_changed(stamp, self._request(text, style, 0)))

    def _check_styles(self, targets: Sequence[str]) -> None:
        styles = list(dict.fromkeys(targets))
        if "{style}" not in self._prompt:
            if len(styles) > 1 and not self._examples:
                log.warning(
                    f"The prompt {min(self._prompts)} has no {{style}}, so it asks the same for "
                    f"{styles[0]} as for {styles[1]}."
                )
        elif codes := [s for s in styles if re.fullmatch(r"(?i)(label|style|class)?[\W_\d]*", s)]:
            log.warning(f"The model is asked for the style {codes[0]!r}. Name styles in words.")

    @property
    def _prompt(self) -> str:
        if len(self._prompts) > 1:
            raise UserError("One model has one --prompt. `stylegauge retrain` takes several.")
        return next(iter(self._prompts.values()))

    @property
    def _is_on_server(self) -> bool:
        return self._prompting.base_url is not None

    @property
    def _server(self) -> "ServerPrompter | None":
        from stylegauge.inference.server_prompter import ServerPrompter

        prompter = self._prompter if self._is_on_server else None
        return prompter if isinstance(prompter, ServerPrompter) else None

    @property
    def _prompter(self) -> "Prompter":
        if (model := self.settings.model) not in self._opened:
            self._opened[model] = self._prompting.open(model, self._trust_remote_code)
        return self._opened[model]

    def conditions(self) -> dict[str, object]:
        """A prompt may quote a corpus, so it stands here as its name and a hash."""
        from stylegauge.inference.revision import revision_of

        if self._is_on_server:
            model, whole = self._prompter.name, self.settings.model
            revision = None if model == whole else fingerprint(whole)[:12]  # paths may end alike
        else:
            location = locate(self.settings.model, "model")
            model, revision = location.name, revision_of(location)
        return result_settings(self.settings) | {
            "model": model,
            "model_revision": revision,
            "on_server": self._is_on_server,
            "prompt": [
                f"{name} ({fingerprint(text)[:12]})" for name, text in self._prompts.items()
            ],
        }

    def save(self, folder: Path) -> None:
        model = self.settings.model
        if not self._is_on_server and (location := locate(model, "model")).is_local:
            model = str(Path(location.path).resolve())
        saved = {
            "format": newest("prompted model"),
            "model": model,
            "path_removed": False,  # until it is published
            "on_server": self._is_on_server,
            "prompt": self._prompt,
            "examples": self._examples,
            "seed": self._seed,
            **{name: getattr(self.settings, name) for name in _DECODING},
        }
        (folder / _FILE).write_text(to_json(saved), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = upgraded("prompted model", read_json(folder / _FILE), folder / _FILE)
        try:
            decoding = {name: saved[name] for name in _DECODING}
            system = cls(PromptedSettings(saved["model"], **decoding))
            system._prompts, system._examples = {"saved": saved["prompt"]}, saved["examples"]
            system._seed, system._needs_server = saved["seed"], saved["on_server"]
            system._lacks_path = saved["path_removed"]
        except KeyError as key:
            raise UserError(f"{folder / _FILE} lacks {key}. Save the model again.") from None
        return system

    @classmethod
    def card(cls, conditions: Mapping[str, object]) -> dict[str, str]:
        server = " --base-url URL" if conditions["on_server"] else ""
        examples = " Its examples are text from the train split." if conditions["examples"] else ""
        return {
            "summary": f"A prompt for a language model. `{_FILE}` holds it, and names the model."
            f"{examples} There are no weights here. Rewrite with "
            f"`stylegauge transfer PATH_OR_ID texts.txt --to STYLE{server}`.",
            "untrained": "Nothing was trained. It was set up",
            "limits": "A server may change the model behind a name, and may ignore the seed.",
        }
