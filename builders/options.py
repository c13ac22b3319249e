"""What the builders of users' corpora take beside the text."""

import re
from dataclasses import dataclass, field
from typing import Any

from stylegauge.builders.samplers.ordering import Embed
from stylegauge.builders.samplers.overlap import Grid
from stylegauge.cards.licences import check_licence
from stylegauge.core.errors import UserError


@dataclass(frozen=True)
class Options:
    grid: Grid
    languages: list[str] = field(default_factory=list)
    licence: str | None = None
    embed: Embed | None = None
    embedding_model: str | None = None

    def __post_init__(self) -> None:
        """The Hub refuses a card with other values."""
        if odd := [code for code in self.languages if not re.fullmatch("[a-z]{2,3}", code)]:
            raise UserError(f"--language takes an ISO 639 code such as en or gla, not {odd[0]!r}.")
        check_licence(self.licence)
        if self.embed and self.grid.order != "subject":
            raise UserError("--embedding-model goes with --order subject.")

    def record(self, **settings: Any) -> dict[str, Any]:
        chosen = {"order": self.grid.order, "seed": self.grid.seed}
        if self.embedding_model:
            chosen["embedding_model"] = self.embedding_model
        return {"license": self.licence, "language": self.languages, "settings": chosen | settings}
