"""One revision of a pretrained model, with the cache of all that it has computed."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from stylegauge.errors import UserError
from stylegauge.files.location import locate
from stylegauge.inference.batching import Text
from stylegauge.inference.cache import Cache
from stylegauge.inference.hub_files import cached
from stylegauge.inference.loading import PRECISION, load_pretrained
from stylegauge.inference.revision import held_to, record_model, revision_of
from stylegauge.inference.windows import Cutter, Window, windows_at
from stylegauge.progress import Countdown, activity, without_countdowns

Item = TypeVar("Item")
Fact = TypeVar("Fact")
Batches = Iterable[tuple[Sequence[int], Iterable[ArrayLike]]]  # rows, and the result of each
_ITEMS_AT_ONCE = 20_000  # bounds the memory that their tokens take


class PretrainedModel:
    """A folder or Hub id. Only `load` imports transformers, so a cached result needs no torch."""

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        location = locate(model, "model")
        self.name = location.name
        self._trust_remote_code = trust_remote_code
        self.revision = revision_of(location)
        self.location = held_to(location, self.revision)
        record_model(self.name, self.revision)
        self._caches: dict[str, Cache] = {}

    def load(self, auto_class: Any, **options: Any) -> Any:
        """The model, tokenizer or config of this revision."""
        options.update(revision=self.location.revision, trust_remote_code=self._trust_remote_code)
        loaded = load_pretrained(auto_class, self.location.path, **options)
        if self.location.is_local and revision_of(self.location) != self.revision:
            raise UserError(
                f"The folder {self.location.path} changed while it was in use. Repeat the command "
                "when nothing writes to it."
            )
        return loaded

    def fact(self, name: str, compute: Callable[[], Fact]) -> Fact:
        """A JSON value that takes a loaded model to learn. An error is never cached."""
        return self._cache("facts of a whole model").remember(name, compute)

    def results(
        self,
        kind: str,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Batches],
        dtype: DTypeLike = np.float32,
    ) -> list[np.ndarray]:
        """A flat array, of any length, for each text or tuple of texts.

        `compute` gets the distinct items that the cache lacks, and each batch that it yields is
        saved at once. `kind` names the result, with any setting that changes it.
        """
        cache, distinct = self._cache(f"{kind}, {np.dtype(dtype).str}"), dict.fromkeys(items)
        values = cache.get(distinct)
        missing = sorted((item for item in distinct if item not in values), key=str)
        countdown = Countdown(len(missing))
        for start in range(0, len(missing), _ITEMS_AT_ONCE):
            part = missing[start : start + _ITEMS_AT_ONCE]
            with activity(f"Running {self.name}"):
                for rows, arrays in compute(part):
                    batch = {
                        part[row]: np.asarray(array, dtype).tobytes()
                        for row, array in zip(rows, arrays, strict=True)
                    }
                    cache.put(batch)
                    values |= batch
                    countdown.tick(f"texts read by {self.name}", len(rows))
        return [np.frombuffer(values[item], dtype) for item in items]

    def windows(
        self, use: str, texts: Sequence[Text], cutter: Callable[[], Cutter]
    ) -> list[list[Window]]:
        """Each text's windows, for the `use` of the model that sets their length."""

        def compute(missing: list[Text]) -> Batches:
            yield range(len(missing)), cutter().cuts(missing)

        with without_countdowns():
            cuts = self.results(f"windows for {use}", texts, compute, np.int32)
        return list(map(windows_at, texts, cuts))

    def identity(self, kind: str) -> object:
        """All that such a result depends on, or None where that cannot be told."""
        config = self._config()
        if not self.revision or "--" in str(config.get("auto_map")):  # code in another repository
            return None
        stored = config.get("dtype") or config.get("torch_dtype") or PRECISION
        precision = PRECISION if stored == PRECISION else f"{stored}, loaded as {PRECISION}"
        # Another release of transformers may tokenise otherwise.
        code = (metadata.version("transformers"), self._trust_remote_code)
        return [self.revision, kind, precision, code]

    def _config(self) -> dict[str, Any]:
        """Read without transformers. If it is damaged, loading says so."""
        model, name = self.location.path, "config.json"
        with suppress(OSError, ValueError, TypeError):
            is_local = self.location.is_local
            path = Path(model, name) if is_local else cached(model, name, self.revision)
            return dict(json.loads(path.read_bytes())) if path else {}
        return {}

    def _cache(self, kind: str) -> Cache:
        if kind not in self._caches:
            self._caches[kind] = Cache(self.identity(kind))
        return self._caches[kind]
