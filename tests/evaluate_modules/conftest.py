import evaluate
import pytest

from tests.support import ROOT


@pytest.fixture
def load(monkeypatch):
    """From the repository's root, where our folder has the name of evaluate's cache package."""
    monkeypatch.chdir(ROOT)
    return lambda name: evaluate.load(f"evaluate_modules/{name}", keep_in_memory=True)
