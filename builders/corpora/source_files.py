"""A named corpus's files, from the user's --source or from their pinned commits."""

import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from stylegauge.errors import UserError
from stylegauge.files.text import decode, read_bytes, split_lines

GITHUB = "https://raw.githubusercontent.com"
Parsed = TypeVar("Parsed")


class SourceFiles:
    """Reads files by name, and keeps their `hashes`. A corpus's only file may be `path` itself."""

    def __init__(self, sources: Mapping[str, str], path: Path | None) -> None:
        self._sources, self._path = sources, path
        self.hashes: dict[str, str] = {}
        if path is not None and not (path.is_dir() or (len(sources) == 1 and path.exists())):
            raise UserError(
                f"--source {path} is not a folder. Give the one with {next(iter(sources))}."
            )

    def has(self, name: str) -> bool:
        return name in self._sources if self._path is None else self._local(name).is_file()

    def read(self, name: str, parse: Callable[[bytes], Parsed]) -> Parsed:
        """`parse` raises UserError for a wrong file, which is then downloaded again."""

        def parse_and_hash(data: bytes) -> Parsed:
            self.hashes[name] = hashlib.sha256(data).hexdigest()
            return parse(data)

        if self._path is not None:
            return parse_and_hash(read_bytes(self._local(name)))
        from stylegauge.files.download import download

        mirror = os.environ.get("STYLEGAUGE_GITHUB_URL", GITHUB).rstrip("/")
        url = f"{self._sources[name].replace(GITHUB, mirror)}/{name}"
        cure = "Try again later, or put the files in a folder and pass --source."
        return download(url, parse_and_hash, cure)

    def lines(self, name: str, in_gbk: str = "") -> list[str]:
        """`in_gbk` is a passage that the corpus's authors saved as GBK in a file of UTF-8."""

        def parse(data: bytes) -> list[str]:
            text = decode(data.replace(in_gbk.encode("gbk"), in_gbk.encode()), name)
            if not text.strip() or text.lstrip().lower().startswith(("<!doctype", "<html")):
                raise UserError(f"{name} holds no sentences. Download or copy it again.")
            return [line.strip() for line in split_lines(text)]

        return self.read(name, parse)

    def _local(self, name: str) -> Path:
        assert self._path is not None
        return self._path / name if self._path.is_dir() else self._path
