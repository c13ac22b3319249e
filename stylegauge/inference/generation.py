"""A transformers model's replies, in batches. A reply does not depend on the rest of its batch."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import datetime
from typing import Any

import torch
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.inference.batching import BATCH_TOKENS, pad, token_limit
from stylegauge.inference.loading import for_inference
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.prompter import Reply, Request

# Some chat templates state the date, which would make another prompt each day.
_TEMPLATE_DATE = datetime(2025, 1, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")
# These know a token's place by its position id, so padding may follow a shared opening.
_PLAIN_ATTENTION = ("gpt2", "gpt_neox", "llama", "qwen2", "qwen3")
_OPENING_CHARACTERS = 64  # prompts that agree so far go into one batch


def load_writer(pretrained: PretrainedModel, **options: object) -> transformers.PreTrainedModel:
    """An encoder-decoder or a decoder-only model, with the head that chooses words."""
    config = pretrained.load(transformers.AutoConfig)
    kind = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
    model, loading = pretrained.load(
        getattr(transformers, kind), output_loading_info=True, **options
    )
    is_masked = config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not (
        config.is_encoder_decoder or getattr(config, "is_decoder", False)
    )
    if is_masked or loading["missing_keys"]:
        raise UserError(
            f"{pretrained.location.path} does not write text. Give a chat model, or an "
            "encoder-decoder such as google/flan-t5-base."
        )
    return model


class Generation:
    """A loaded model and its tokenizer."""

    @classmethod
    def load(cls, pretrained: PretrainedModel) -> "Generation":
        model = for_inference(load_writer(pretrained))
        return cls(model, pretrained.load(transformers.AutoTokenizer))

    def __init__(
        self, model: transformers.PreTrainedModel, tokenizer: transformers.PreTrainedTokenizerBase
    ) -> None:
        self._model, self._tokenizer = model, tokenizer
        self._has_encoder = model.config.is_encoder_decoder
        self._limit = token_limit(model, tokenizer) or 10**9
        ends = model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id]
        self.ends = [end for end in dict.fromkeys(ends) if end is not None]
        self._pad = tokenizer.pad_token_id or 0
        self._opening: tuple[list[int], Any] = [], None  # the last that was shared, and its cache
        controls = [
            token.content
            for token in tokenizer.added_tokens_decoder.values()
            if len(token.content) > 1 and (token.special or token.content[0] in "<[")
        ]
        starts = "|".join(f"{re.escape(c[0])}(?={re.escape(c[1:])})" for c in controls)
        self._control_starts = re.compile(starts or "(?!)")

    def __call__(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        ids, by_room = {}, defaultdict(list)
        for request in requests:
            ids[request] = self.encode(request.prompt)
            free = self._limit - len(ids[request])
            room = min(request.max_tokens, self._limit if self._has_encoder and free >= 0 else free)
            if room > 0:
                opening = request.prompt[: _OPENING_CHARACTERS * bool(request.ratings)]
                by_room[room, request.ratings, opening].append(request)
            else:
                yield request, Reply("", "too_long")
        for (room, ratings, _), group in by_room.items():
            group.sort(key=lambda request: len(ids[request]))
            while group:
                size = max(1, BATCH_TOKENS // (len(ids[group[-1]]) + room))
                batch = [group.pop() for _ in range(min(size, len(group)))]
                rows = [ids[request] for request in batch]
                replies = (
                    self._rate(rows, ratings) if ratings else self._generate(batch, rows, room)
                )
                yield from zip(batch, replies, strict=True)

    def as_plain_text(self, text: str) -> str:
        """A space goes into each of the model's control tokens, so that it is read as text.

        `split_special_tokens` would miss those that the vocabulary itself holds, as T5's does.
        """
        return self._control_starts.sub(r"\g<0> ", text)

    def encode(self, prompt: str) -> list[int]:
        """The tokens that the model reads, within its chat template if it has one."""
        text, tokenizer = self.as_plain_text(prompt), self._tokenizer
        if tokenizer.chat_template:
            text = tokenizer.apply_chat_template(
                [{"role": "user", "content": text}],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
                chat_template=_TODAY.sub(
                    lambda call: repr(_TEMPLATE_DATE.strftime(call[2])),
                    tokenizer.get_chat_template(),
                ),
            )
        encoded = tokenizer(text, add_special_tokens=not tokenizer.chat_template, verbose=False)
        return encoded["input_ids"]

    def _rate(self, ids: list[list[int]], ratings: tuple[int, ...]) -> Iterator[Reply]:
        """The rating that is likeliest as the reply's opening. No text is written, or read."""
        spelt = [self._tokenizer.encode(str(each), add_special_tokens=False) for each in ratings]
        lead, lasts = spelt[0][:-1], [tokens[-1] for tokens in spelt]  # a space may be a token
        if any(tokens[:-1] != lead for tokens in spelt) or len(set(lasts)) < len(lasts):
            raise UserError("This model has no token for each digit, so it cannot rate.")
        first = self._model.generation_config.forced_bos_token_id
        steps = [*([token] for token in [first, *lead] if token is not None), lasts]
        for row in self._write(ids, len(steps), _Only(steps), self._shared_opening(ids)):
            yield Reply(str(ratings[lasts.index(row[-1])]), "complete")

    def _shared_opening(self, ids: list[list[int]]) -> int:
        """How many tokens need be read only once: the questions, and any guide and examples."""
        config = self._model.config
        if config.model_type not in _PLAIN_ATTENTION or getattr(config, "sliding_window", None):
            return 0
        last = min(map(len, ids)) - 1
        return next((n for n in range(last) if any(row[n] != ids[0][n] for row in ids)), last)

    def _read_once(self, opening: list[int], rows: int) -> transformers.Cache:
        if self._opening[0] != opening:
            tokens = torch.tensor([opening], device=self._model.device)
            self._opening = opening, self._model.base_model(tokens, use_cache=True).past_key_values
        cache = deepcopy(self._opening[1])
        cache.batch_repeat_interleave(rows)
        return cache

    def _generate(self, batch: list[Request], ids: list[list[int]], room: int) -> Iterator[Reply]:
        for row in self._write(ids, room, _Sampler(batch)):
            end = next((n for n, token in enumerate(row) if token in self.ends), None)
            text = self._tokenizer.decode(row[:end], skip_special_tokens=True)
            yield Reply(text, "cut_off" if end is None else "complete")

    @torch.inference_mode()
    def _write(
        self, ids: list[list[int]], room: int, choose: "_Sampler | _Only", shared: int = 0
    ) -> list[list[int]]:
        if self._has_encoder:
            inputs = pad(ids, self._pad, self._model.device)
        else:  # a decoder goes on from the last position, so its padding is on the left
            mirrored = pad([row[shared:][::-1] for row in ids], self._pad, self._model.device)
            inputs = {name: values.flip(1) for name, values in mirrored.items()}
        if shared:
            opening = pad([row[:shared] for row in ids], self._pad, self._model.device)
            inputs = {name: torch.cat([opening[name], inputs[name]], 1) for name in inputs}
            inputs["cache"] = self._read_once(ids[0][:shared], len(ids))
        # The model's own penalties are left out: they would count the padding as text.
        self._model.generation_config = transformers.GenerationConfig(
            max_new_tokens=room,
            eos_token_id=self.ends or None,
            pad_token_id=self._pad,
            bos_token_id=self._model.generation_config.bos_token_id,
            decoder_start_token_id=self._model.generation_config.decoder_start_token_id,
            forced_bos_token_id=self._model.generation_config.forced_bos_token_id,
        )
        written = self._model.generate(**inputs, logits_processor=[choose])
        return written[:, 1 if self._has_encoder else inputs["input_ids"].shape[1] :].tolist()


class _Only:
    """Lets each step choose among its own tokens alone."""

    def __init__(self, steps: list[list[int]]) -> None:
        self._steps = iter(steps)

    def __call__(self, _: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        tokens, allowed = next(self._steps), torch.full_like(scores, -torch.inf)
        allowed[:, tokens] = scores[:, tokens]
        return allowed


class _Sampler:
    """Turns greedy search into sampling (the Gumbel-max trick), with a generator per request."""

    def __init__(self, batch: Sequence[Request]) -> None:
        self._sampled = [
            (row, request.temperature, torch.Generator().manual_seed(_seed(request)))
            for row, request in enumerate(batch)
            if request.temperature > 0
        ]

    def __call__(self, _: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        for row, temperature, generator in self._sampled:
            noise = torch.empty(scores.shape[1]).exponential_(generator=generator).log()
            scores[row] = scores[row] / temperature - noise.to(scores.device)
        return scores


def _seed(request: Request) -> int:
    """With the seed alone, every prompt would get the same noise, and so the same rare words."""
    return int(fingerprint([request.seed, request.prompt])[:15], 16)
