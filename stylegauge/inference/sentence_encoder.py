"""A pretrained model's embedding of a text, as its sentence-transformers files declare it.

The pooling and the layers after it are that library's. The loader is ours, as its own (6.3) gives
wrong embeddings with no error: it pools by the mean where it cannot reach modules.json, draws
missing weights at random, and does without a missing tokenizer. It also cannot batch for a model
with no padding token, such as GPT-2.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from stylegauge.errors import ModelUnavailable, UserError, first_line
from stylegauge.files.storage import read_json
from stylegauge.inference.batching import token_limit, unpadded_batches
from stylegauge.inference.hub_files import WEIGHTS, model_file
from stylegauge.inference.loading import check_weights, for_inference
from stylegauge.inference.pretrained_model import Batches, PretrainedModel
from stylegauge.inference.windows import Cutter, by_window, weighted_mean


class SentenceEncoder:
    """A model that declares no pooling is pooled by the mean."""

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        self._pretrained = PretrainedModel(model, trust_remote_code)
        self.name, self.revision = self._pretrained.name, self._pretrained.revision
        self._pretrained.fact("is a sentence encoder", lambda: bool(self._network))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """[text, dimension], each of length 1. A long text has the mean of its windows."""
        windows = self._pretrained.windows("embedding", texts, lambda: self._network.cutter)
        means = map(weighted_mean, by_window(windows, self._embed), windows)
        return np.array(
            [
                mean / np.linalg.norm(mean) if len(of_text) > 1 else mean
                for mean, of_text in zip(means, windows, strict=True)
            ],
            float,
        )

    def _embed(self, texts: list[str]) -> list[np.ndarray]:
        return self._pretrained.results("declared embedding", texts, lambda new: self._network(new))

    @cached_property
    def _network(self) -> "_Network":
        return _Network(self._pretrained)


class _Network:
    """The loaded model, as a function from texts to batches of their embeddings."""

    def __init__(self, pretrained: PretrainedModel) -> None:
        self._location, self._name = pretrained.location, pretrained.name
        try:
            folder, self._head = self._read_modules()
            reading = self._settings(folder, "sentence_bert_config.json")
            whole = self._settings("", "config_sentence_transformers.json")
            default = whole.get("default_prompt_name")
            self._prompt = whole["prompts"][default] if default else ""
        except UserError:
            raise
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, ImportError) as error:
            raise ModelUnavailable(
                f"Cannot read how {self._name} embeds a text ({first_line(error)}). Give the "
                "folder or Hub id of a whole model; offline, fetch it first with `hf download`.",
                self._name,
            ) from error
        self._model, self._tokenizer = _load_transformer(pretrained, folder)
        self._lowercase, self._width = reading.get("do_lower_case"), whole.get("truncate_dim")
        # sentence-transformers lets the declared length override the tokenizer's.
        limit = reading.get("max_seq_length") or token_limit(self._model, self._tokenizer)
        self.cutter = Cutter(self._tokenizer, limit, self._as_read)

    def __call__(self, texts: list[str]) -> Batches:
        import torch

        texts, prompt_length = list(map(self._as_read, texts)), self._prompt_tokens()
        for rows, inputs in unpadded_batches(self._tokenizer, texts, self._model.device):
            with torch.inference_mode():
                states = self._model(**inputs)[0]
                skipped = min(prompt_length, states.shape[1] - 1)  # of an empty text, one is left
                features = self._head({"token_embeddings": states, "prompt_length": skipped})
            vectors = features["sentence_embedding"][:, : self._width]
            yield rows, torch.nn.functional.normalize(vectors).cpu().numpy()

    def _as_read(self, text: str) -> str:
        return (self._prompt + text).lower() if self._lowercase else self._prompt + text

    def _prompt_tokens(self) -> int:
        ids = self._tokenizer(self._prompt)["input_ids"] if self._prompt else []
        return len(ids) - (ids[-1] in self._tokenizer.all_special_ids) if ids else 0

    def _read_modules(self) -> tuple[str, Any]:
        """The transformer's subfolder, and the modules that make one vector of its states."""
        from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling
        from torch.nn import Sequential

        listing, folder = self._file("", "modules.json"), ""
        pooling, steps = Pooling(embedding_dimension=1), list[Any]()  # it pools any width
        for module in json.loads(listing.read_bytes()) if listing else []:
            package, *_, kind = module["type"].split(".")
            match kind if package == "sentence_transformers" else None:
                case "Transformer":
                    folder = module["path"]
                case "Pooling":
                    pooling = Pooling.load(self._fetched(module["path"]))
                case "Dense":
                    self._check_dense(module["path"])
                    steps.append(Dense.load(self._fetched(module["path"])))
                case "Normalize":
                    steps.append(Normalize())
                case _:
                    raise self._unknown(module["type"])
        return folder, for_inference(Sequential(pooling, *steps))

    def _check_dense(self, folder: str) -> None:
        """sentence-transformers would put tanh in the place of an activation from elsewhere."""
        settings = self._settings(folder, "config.json")
        if not (name := settings.get("activation_function", "torch.nn.")).startswith("torch.nn."):
            raise self._unknown(name)
        if settings.get("module_input_name", "sentence_embedding") != "sentence_embedding":
            raise self._unknown("a vector for each token")
        if not any(self._file(folder, name) for name in WEIGHTS):
            raise FileNotFoundError(f"{folder} holds no weights")

    def _fetched(self, folder: str) -> str:
        """Where a module's files are on this machine."""
        if (settings := self._file(folder, "config.json")) is None:
            raise FileNotFoundError(f"{folder}/config.json is missing")
        return str(settings.parent)

    def _file(self, folder: str, name: str) -> Path | None:
        return model_file(self._location, str(PurePosixPath(folder, name)))

    def _settings(self, folder: str, name: str) -> dict[str, Any]:
        return read_json(path) if (path := self._file(folder, name)) else {}

    def _unknown(self, what: str) -> UserError:
        return UserError(
            f"{self._name} embeds a text with {what}, which stylegauge cannot run. Give a model "
            "such as sentence-transformers/all-MiniLM-L6-v2."
        )


def _load_transformer(pretrained: PretrainedModel, folder: str) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, AutoTokenizer

    options = {"subfolder": folder} if folder else {}
    tokenizer = pretrained.load(AutoTokenizer, **options)
    kind = pretrained.load(AutoConfig, **options).model_type
    is_t5 = kind in ("t5", "mt5", "umt5")  # these are often saved without a decoder
    auto_class = AutoModelForTextEncoding if is_t5 else AutoModel
    model, loading = pretrained.load(auto_class, output_loading_info=True, **options)
    unused: tuple[str, ...] = ()
    # BART feeds its decoder by itself, and sentence-transformers pools that.
    if model.config.is_encoder_decoder and not is_t5 and kind not in ("bart", "mbart"):
        model, unused = model.get_encoder(), ("decoder.",)
    check_weights(pretrained.name, loading["missing_keys"], unused)
    return for_inference(model), tokenizer
