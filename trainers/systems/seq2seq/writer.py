"""A fine-tuned model with its tokenizer: what it reads, what it writes, and its files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from transformers import AutoTokenizer, GenerationConfig, PreTrainedModel, PreTrainedTokenizerBase

from stylegauge.inference.generation import Generation, load_writer
from stylegauge.inference.loading import for_inference
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.prompter import Request
from stylegauge.progress import activity, log
from stylegauge.trainers.loop import explaining_out_of_memory
from stylegauge.trainers.pretrained import save_pretrained

PROMPT = "Rewrite as {style}: {text}\n"
_PROBLEMS = {
    "cut_off": "rewrites did not end within the token limit, and are kept as far as they got",
    "too_long": "texts are longer than the model can read, and have an empty rewrite",
}


class Writer:
    """The model's config holds `rewrite_prompt`, `rewrite_styles` and `rewrite_tokens`, so a saved
    model says by itself how it is to be called."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model, self.tokenizer = model, tokenizer
        self._generation = Generation(model, tokenizer)

    @classmethod
    def load(cls, folder: Path) -> Self:
        pretrained = PretrainedModel(folder, trust_remote_code=False)
        return cls(for_inference(load_writer(pretrained)), pretrained.load(AutoTokenizer))

    @property
    def styles(self) -> list[str]:
        return list(self.model.config.rewrite_styles)

    def _prompt(self, text: str, style: str) -> str:
        return str(self.model.config.rewrite_prompt).format(style=style, text=text)

    def prompt_ids(self, text: str, style: str) -> list[int]:
        """What the model reads, in training as in rewriting."""
        return self._generation.encode(self._prompt(text, style))

    def rewrite_ids(self, rewrite: str) -> list[int]:
        """What it is to write, up to the token that ends a text."""
        ids: list[int] = self.tokenizer(
            text_target=self._generation.as_plain_text(rewrite),
            add_special_tokens=self.model.config.is_encoder_decoder,
            verbose=False,
        )["input_ids"]
        end = self.tokenizer.eos_token_id
        return ids if ids[-1:] == [end] else [*ids, end]

    def rewrite(self, texts: Sequence[str], targets: Sequence[str]) -> list[str]:
        """By greedy search. A blank text stays as it is."""
        requests = {
            row: Request(self._prompt(text, style), self.model.config.rewrite_tokens)
            for row, (text, style) in enumerate(zip(texts, targets, strict=True))
            if text.strip()
        }
        with activity("Rewriting"), explaining_out_of_memory():
            replies = dict(self._generation(list(dict.fromkeys(requests.values()))))
        endings = Counter(replies[request].ending for request in requests.values())
        for ending, count in endings.items():
            if ending in _PROBLEMS:
                log.warning(f"{count:,} of {len(texts):,} {_PROBLEMS[ending]}.")
        self._warn_of_unknown_characters(texts)
        return [
            replies[requests[row]].text.strip() if row in requests else text
            for row, text in enumerate(texts)
        ]

    def _warn_of_unknown_characters(self, texts: Sequence[str]) -> None:
        unknown = self.tokenizer.unk_token_id
        plain = map(self._generation.as_plain_text, texts)
        if count := sum(unknown in self.tokenizer.encode(text, verbose=False) for text in plain):
            log.warning(
                f"{count:,} of {len(texts):,} texts have characters that the model's tokenizer "
                "lacks, and their rewrites will lack them too."
            )

    def save(self, folder: Path) -> None:
        """With the decoding of `rewrite` in place of the base model's beams or sampling."""
        inherited = self.model.generation_config
        starts = ("bos_token_id", "decoder_start_token_id", "forced_bos_token_id")
        self.model.generation_config = GenerationConfig(
            max_new_tokens=self.model.config.rewrite_tokens,
            eos_token_id=self._generation.ends,
            pad_token_id=self.tokenizer.pad_token_id or 0,
            **{name: getattr(inherited, name) for name in starts},
        )
        save_pretrained(self.model, self.tokenizer, folder)
