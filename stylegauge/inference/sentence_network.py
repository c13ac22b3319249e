"""Running a sentence encoder as its sentence-transformers files declare it.

That library's loader takes a file that it cannot reach for a missing one, and pools by the mean.
"""

import json
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import torch
from safetensors.torch import load_file
from torch import nn
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, AutoTokenizer

from stylegauge.errors import ModelUnavailable, UserError, first_line
from stylegauge.files.storage import read_json
from stylegauge.inference.batching import token_limit, unpadded_batches
from stylegauge.inference.hub_files import model_file
from stylegauge.inference.loading import check_weights, for_inference
from stylegauge.inference.pretrained_model import Batches, PretrainedModel
from stylegauge.inference.windows import Cutter

Step = Callable[[torch.Tensor], torch.Tensor]
# Each with its flag in older files, and in the order in which those join several.
_POOLINGS = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean": "weightedmean_tokens",
    "lasttoken": "lasttoken",
}


def _pool(states: torch.Tensor, mode: str, skipped: int) -> torch.Tensor:
    """[text, token, state] without padding → [text, state], less the first `skipped` tokens."""
    first = min(skipped, states.shape[1] - 1)
    places = torch.arange(first + 1, states.shape[1] + 1).to(states)
    states = states[:, first:]
    match mode:
        case "cls":
            return states[:, 0]
        case "lasttoken":
            return states[:, -1]
        case "max":
            return states.amax(1)
        case "mean_sqrt_len_tokens":
            return states.sum(1) / len(places) ** 0.5
        case "weightedmean":
            return (places / places.sum()) @ states
    return states.mean(1)


class SentenceNetwork:
    """The loaded model, as a function from texts to batches of their embeddings."""

    def __init__(self, pretrained: PretrainedModel) -> None:
        self._location, self.name = pretrained.location, pretrained.name
        self._modes, self._pools_prompt = ["mean"], True
        self._steps: list[Step] = []
        try:
            folder = self._read_modules()
            reading = self._settings(folder, "sentence_bert_config.json")
            whole = self._settings("", "config_sentence_transformers.json")
            default = whole.get("default_prompt_name")
            self._prompt = whole["prompts"][default] if default else ""
        except UserError:
            raise
        except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise ModelUnavailable(
                f"Cannot read how {self.name} embeds a text ({first_line(error)}). Give the "
                "folder or Hub id of a whole model; offline, fetch it first with `hf download`.",
                self.name,
            ) from error
        self._load_transformer(pretrained, folder)
        self._lowercase, self._width = reading.get("do_lower_case"), whole.get("truncate_dim")
        limits = (reading.get("max_seq_length"), token_limit(self.model, self.tokenizer))
        # sentence-transformers lets the declared length override the tokenizer's.
        self.cutter = Cutter(self.tokenizer, next(filter(None, limits), None), self._as_read)

    def _file(self, folder: str, name: str) -> Path | None:
        return model_file(self._location, str(PurePosixPath(folder, name)))

    def _settings(self, folder: str, name: str) -> dict[str, Any]:
        return read_json(path) if (path := self._file(folder, name)) else {}

    def _module_settings(self, folder: str) -> dict[str, Any]:
        if not (settings := self._settings(folder, "config.json")):
            raise FileNotFoundError(f"{folder}/config.json is missing")
        return settings

    def _unknown(self, what: str) -> UserError:
        return UserError(
            f"{self.name} embeds a text with {what}, which stylegauge cannot run. Give a model "
            "such as sentence-transformers/all-MiniLM-L6-v2."
        )

    def _read_modules(self) -> str:
        """Sets the pooling and the steps after it, and returns the transformer's subfolder."""
        listing, folder = self._file("", "modules.json"), ""
        for module in json.loads(listing.read_bytes()) if listing else []:
            package, *_, kind = module["type"].split(".")
            match kind if package == "sentence_transformers" else None:
                case "Transformer":
                    folder = module["path"]
                case "Pooling":
                    self._read_pooling(self._module_settings(module["path"]))
                case "Dense":
                    self._steps.append(self._dense(module["path"]))
                case "Normalize":
                    self._steps.append(nn.functional.normalize)
                case _:
                    raise self._unknown(module["type"])
        return folder

    def _read_pooling(self, settings: dict[str, Any]) -> None:
        flagged = [mode for mode, flag in _POOLINGS.items() if settings.get(f"pooling_mode_{flag}")]
        modes = settings.get("pooling_mode") or flagged or "mean"
        self._modes = [modes] if isinstance(modes, str) else modes
        self._pools_prompt = settings.get("include_prompt", True)
        if unknown := set(self._modes) - set(_POOLINGS):
            raise self._unknown(f"{min(unknown)} pooling")

    def _dense(self, folder: str) -> Step:
        settings = self._module_settings(folder)
        name = settings.get("activation_function", "torch.nn.Tanh")
        activation = getattr(nn, name.rpartition(".")[2], None)
        if activation is None or not name.startswith("torch.nn."):
            raise self._unknown(name)
        if settings.get("module_input_name", "sentence_embedding") != "sentence_embedding":
            raise self._unknown("a vector for each token")
        if path := self._file(folder, "model.safetensors"):
            weights = load_file(path)
        elif path := self._file(folder, "pytorch_model.bin"):
            weights = torch.load(path, map_location="cpu", weights_only=True)
        else:
            raise FileNotFoundError(f"{folder} holds no weights")
        weights = {key: tensor.float() for key, tensor in weights.items()}
        matrix, bias, activate = weights["linear.weight"], weights.get("linear.bias"), activation()

        def step(vectors: torch.Tensor) -> torch.Tensor:
            mapped = activate(nn.functional.linear(vectors, matrix, bias))
            if "residual.weight" in weights:
                return mapped + vectors @ weights["residual.weight"].T
            return mapped + vectors if settings.get("use_residual") else mapped

        return step

    def _load_transformer(self, pretrained: PretrainedModel, folder: str) -> None:
        options = {"subfolder": folder} if folder else {}
        self.tokenizer = pretrained.load(AutoTokenizer, **options)
        kind = pretrained.load(AutoConfig, **options).model_type
        is_t5 = kind in ("t5", "mt5", "umt5")  # these are often saved without a decoder
        auto_class = AutoModelForTextEncoding if is_t5 else AutoModel
        model, loading = pretrained.load(auto_class, output_loading_info=True, **options)
        unused: tuple[str, ...] = ()
        # BART feeds its decoder by itself, and sentence-transformers pools that.
        if model.config.is_encoder_decoder and not is_t5 and kind not in ("bart", "mbart"):
            model, unused = model.get_encoder(), ("decoder.",)
        check_weights(self.name, loading["missing_keys"], unused)
        self.model = for_inference(model)

    def _as_read(self, text: str) -> str:
        return (self._prompt + text).lower() if self._lowercase else self._prompt + text

    def _prompt_tokens(self) -> int:
        ids = self.tokenizer(self._prompt)["input_ids"]
        return len(ids) - (ids[-1] in self.tokenizer.all_special_ids)

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> Batches:
        texts = list(map(self._as_read, texts))
        skipped = self._prompt_tokens() if self._prompt and not self._pools_prompt else 0
        for rows, inputs in unpadded_batches(self.tokenizer, texts, self.model.device):
            states = self.model(**inputs)[0]
            vectors = torch.cat([_pool(states, mode, skipped) for mode in self._modes], -1).cpu()
            for step in self._steps:
                vectors = step(vectors)
            yield rows, nn.functional.normalize(vectors[:, : self._width]).numpy()
