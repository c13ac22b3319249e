"""Running a causal language model, with the beginnings that texts share computed once.

transformers has no call for that. With distilgpt2 on 11 versions each of 18 sentences, it took
3.8 s of CPU time, and the model's own forward pass 10.2 s, in batches sorted by length.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
)

from stylegauge.errors import UserError
from stylegauge.inference.batching import BATCH_TOKENS, padded_batches, token_limit
from stylegauge.inference.loading import for_inference
from stylegauge.inference.pretrained_model import Batches, PretrainedModel

_BATCH_LOGITS = 1 << 28  # Gemma has 256,000 logits for each token
_VOCABULARY_CHUNK = 1024  # so that the logits stay in the processor's cache
_TREE_TOKENS = 384  # attention grows with its square
# These know a token's place by its position id and mask alone: no window, ALiBi or recurrence.
# Their logits are the last states times one matrix, with no cap or scale.
_READ_TREES = ("gpt2", "gpt_neox", "llama")


def is_masked(config: Any) -> bool:
    """transformers also loads encoders as causal models, and they see the word they predict."""
    writes = config.is_encoder_decoder or getattr(config, "is_decoder", False)
    return type(config) in MODEL_FOR_MASKED_LM_MAPPING and not (
        writes or getattr(config, "causal", False)
    )


def _is_causal(config: Any) -> bool:
    return not (
        is_masked(config)
        or config.is_encoder_decoder
        or getattr(config, "use_bidirectional_attention", None) in (True, "all")
        or getattr(config, "attn_type", None) == "bi"
    )


class _PrefixTree:
    """Texts as one sequence, in which a token attends only to the tokens of its own prefix."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[int, int], int] = {}  # (parent, token) → its place in the sequence
        self.paths: dict[int, list[int]] = {}  # by row

    def add(self, row: int, ids: list[int]) -> None:
        node, self.paths[row] = -1, []
        for token in ids[:-1]:  # nothing is predicted from the last
            node = self.nodes.setdefault((node, token), len(self.nodes))
            self.paths[row].append(node)

    def inputs(self, model: Any) -> dict[str, torch.Tensor]:
        sees = np.eye(len(self.nodes), dtype=bool)
        for (parent, _), node in self.nodes.items():
            if parent >= 0:
                sees[node] |= sees[parent]
        mask = np.where(sees, 0, torch.finfo(model.dtype).min)
        return {
            "input_ids": torch.tensor([[token for _, token in self.nodes]], device=model.device),
            "position_ids": torch.tensor(sees.sum(1) - 1, device=model.device)[None],
            "attention_mask": torch.tensor(mask, device=model.device).to(model.dtype)[None, None],
        }


def _prefix_trees(ids: Mapping[int, list[int]], size: int) -> Iterator[_PrefixTree]:
    tree = _PrefixTree()
    for row in sorted(ids, key=ids.__getitem__):
        if len(tree.nodes) + len(ids[row]) > size:
            yield tree
            tree = _PrefixTree()
        tree.add(row, ids[row])
    if tree.paths:
        yield tree


def _sliding_windows(ids: list[int], limit: int) -> Iterator[tuple[list[int], int]]:
    """Each window, and how many of its last tokens are new. Every window begins with the start
    token, and a token that is not in the first has at least half a window before it."""
    yield ids[:limit], limit - 1
    for done in range(limit, len(ids), stride := limit // 2):
        end = min(done + stride, len(ids))
        yield [ids[0], *ids[end - limit + 1 : end]], end - done


class CausalNetwork:
    """The loaded model, as a function from texts to batches of their tokens' losses."""

    def __init__(self, pretrained: PretrainedModel) -> None:
        refusal = f"{pretrained.name} is no language model. Give one such as distilgpt2."
        if not _is_causal(pretrained.load(AutoConfig)):
            raise UserError(refusal)
        self._tokenizer = pretrained.load(AutoTokenizer)
        model, loading = pretrained.load(AutoModelForCausalLM, output_loading_info=True)
        config = model.config.get_text_config()
        starts = [self._tokenizer.bos_token_id, self._tokenizer.eos_token_id]
        starts.append(getattr(config, "bos_token_id", None))
        if loading["missing_keys"] or starts.count(None) == len(starts):
            raise UserError(refusal)
        self._start = next(start for start in starts if start is not None)
        self._batch_tokens = min(BATCH_TOKENS, _BATCH_LOGITS // config.vocab_size)
        self._limit = token_limit(model, self._tokenizer)
        is_stock = type(model).__module__.startswith("transformers.")
        is_stock &= type(model.get_output_embeddings()) is torch.nn.Linear  # it has no adapter
        reads_trees = is_stock and config.model_type in _READ_TREES
        self._tree_tokens = min(_TREE_TOKENS, self._limit or _TREE_TOKENS) if reads_trees else 0
        self._model = for_inference(model)

    def _encode(self, texts: list[str]) -> list[list[int]]:
        encoded = self._tokenizer(texts, add_special_tokens=False, verbose=False)
        return [[self._start, *row] for row in encoded["input_ids"]]

    def __call__(self, texts: list[str]) -> Batches:
        ids = self._encode(texts)
        limit = self._limit or max(map(len, ids))
        whole = [row for row, text in enumerate(ids) if len(text) <= limit]
        for places, losses in self._losses([ids[row] for row in whole]):
            yield [whole[place] for place in places], losses
        for row in sorted(set(range(len(ids))) - set(whole)):
            windows, counts = zip(*_sliding_windows(ids[row], limit), strict=True)
            new = {
                place: loss[-counts[place] :]
                for places, losses in self._losses(list(windows))
                for place, loss in zip(places, losses, strict=True)
            }
            yield [row], [np.concatenate([new[place] for place in sorted(new)])]

    @torch.inference_mode()
    def _losses(self, ids: list[list[int]]) -> Iterator[tuple[list[int], list[np.ndarray]]]:
        model = self._model
        short = {row: text for row, text in enumerate(ids) if 1 < len(text) <= self._tree_tokens}
        for tree in _prefix_trees(short, self._tree_tokens):
            yield list(tree.paths), self._tree_losses(tree, ids)
        rest = [row for row in range(len(ids)) if row not in short]
        batches = padded_batches([ids[row] for row in rest], 0, model.device, self._batch_tokens)
        for places, inputs in batches:
            rows, losses = [rest[place] for place in places], []
            for row, logits in zip(rows, model(**inputs).logits, strict=True):
                following = ids[row][1:]
                losses.append(-logits.log_softmax(-1)[list(range(len(following))), following])
            yield rows, [loss.cpu().numpy() for loss in losses]

    def _tree_losses(self, tree: _PrefixTree, ids: list[list[int]]) -> list[np.ndarray]:
        states = self._model.base_model(**tree.inputs(self._model), use_cache=False)[0][0]
        words = self._model.get_output_embeddings().weight
        parts = [(states @ chunk.T).logsumexp(-1) for chunk in words.split(_VOCABULARY_CHUNK)]
        normaliser = torch.stack(parts).logsumexp(0)
        return [
            (normaliser[path] - (states[path] * words[ids[row][1:]]).sum(-1)).cpu().numpy()
            for row, path in tree.paths.items()
        ]
