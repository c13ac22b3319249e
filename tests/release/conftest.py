"""The tests here must pass in every later release, so they import nothing internal.

All that a release may take out of them is listed in `removed.py`.
"""

import gc
import os
import runpy
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


def _unpack(name, folder):
    with tarfile.open(HERE / name) as archive:
        for entry in archive:
            (folder / entry.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / entry.name).write_bytes(archive.extractfile(entry).read())
    return folder


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    return _unpack("artifacts.tar.xz", tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def unpacked_0_2(tmp_path_factory):
    return _unpack("artifacts_0_2.tar.xz", tmp_path_factory.mktemp("release_0_2"))


@pytest.fixture
def artifacts(unpacked, tmp_path, monkeypatch):
    """Work in a fresh copy of what release 0.1.0 stored."""
    yield from _work_in_copy(unpacked, tmp_path, monkeypatch)


@pytest.fixture
def artifacts_0_2(unpacked_0_2, tmp_path, monkeypatch):
    """The same for release 0.2.0."""
    yield from _work_in_copy(unpacked_0_2, tmp_path, monkeypatch)


def _copy(source, target):
    """A link is five times quicker, and the only files that a test edits in place are JSON."""
    (shutil.copyfile if source.endswith(".json") else os.link)(source, target)


def _work_in_copy(stored, tmp_path, monkeypatch):
    bulk = shutil.ignore_patterns("unfinished")  # the tests that need one copy it
    monkeypatch.chdir(
        shutil.copytree(stored, tmp_path / "artifacts", ignore=bulk, copy_function=_copy)
    )
    # Each training starts with a collection, which would walk every imported library.
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def blank_figures(monkeypatch):
    """Figures are built but not rendered, which is most of a small study's time."""
    from matplotlib.figure import Figure

    save = Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda _, *place, **options: save(Figure((1, 1)), *place, **options)
    )


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `stylegauge`, or a script of trainers/, in this process, and gives its stdout."""

    def run(*words, status=0):
        capsys.readouterr()
        is_script = words[0].endswith(".py")
        monkeypatch.setattr(sys, "argv", [*words] if is_script else ["stylegauge", *words])
        try:
            if is_script:
                runpy.run_path(str(HERE.parents[1] / words[0]), run_name="__main__")
            else:
                runpy.run_module("stylegauge", run_name="__main__")
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed.out

    return run
