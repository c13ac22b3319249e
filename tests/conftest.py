import gc
import os
import shutil
import sys
import tempfile
import time
from types import SimpleNamespace

# Set before any Hugging Face library is imported, and inherited by subprocesses.
_CACHE = tempfile.mkdtemp(prefix="stylegauge-tests-")
# No test sees the models that its machine has, unless it asks for `model_downloads`.
os.environ.setdefault("STYLEGAUGE_TESTS_REAL_HUB_CACHE", os.environ.get("HF_HUB_CACHE", ""))
os.environ |= {
    "HF_HUB_CACHE": f"{_CACHE}/hub",
    "HF_DATASETS_CACHE": f"{_CACHE}/datasets",
    "HF_METRICS_CACHE": f"{_CACHE}/metrics",
    "HF_MODULES_CACHE": f"{_CACHE}/modules",
    "STYLEGAUGE_CACHE": f"{_CACHE}/stylegauge",
    "HF_HUB_OFFLINE": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    # Tiny models gain nothing from threads, and lose much when a training runs beside them.
    "OMP_NUM_THREADS": "1",
}

# Importing torch and its kin makes a million objects, which the default would walk many times.
gc.set_threshold(100_000, 20, 100)

import hypothesis  # noqa: E402
import pytest  # noqa: E402
from filelock import FileLock  # noqa: E402

import stylegauge  # noqa: E402
from stylegauge.builders.loading import Dataset  # noqa: E402
from stylegauge.cli import main  # noqa: E402
from stylegauge.hub import access  # noqa: E402
from tests.fake_chat_server import fake_chat_server  # noqa: E402
from tests.fake_hub import WRITE_TOKEN, fake_hub  # noqa: E402
from tests.stand_ins import forget_the_quality_module, use_stand_ins  # noqa: E402
from tests.support import SHARED, tiny_model, without_rendering, write_bible, write_reviews  # noqa: E402

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


# Longest first, so that no worker is left alone with one of them at the end.
_SLOW_FILES = (
    "test_retrain.py",
    "test_editor.py",
    "test_published_systems.py",
    "test_scale.py",
    "test_real_text.py",
    "test_own_corpora.py",
    "test_ngram.py",
    "test_use_by_id.py",
    "test_probe.py",
    "test_transformer.py",
    "test_other_bibles.py",
    "test_overlap.py",
    "test_audit_report.py",
)


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would sort the files by their number of tests


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(_SLOW_FILES)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


def pytest_runtest_setup():
    # Each training starts with a full collection, which need not walk what earlier tests imported.
    gc.collect(1)
    gc.freeze()


def pytest_unconfigure():
    gc.freeze()
    shutil.rmtree(_CACHE, ignore_errors=True)


@pytest.fixture(autouse=True)
def messages_with_flags(monkeypatch):
    """Tests look for a message as the source writes it. test_keywords.py overrides this."""
    monkeypatch.setattr("stylegauge.options.in_keywords", lambda message, _: message)


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    return write_bible(tmp_path_factory.mktemp("source"), chapters=20)


@pytest.fixture(scope="session")
def small_source(tmp_path_factory):
    return write_bible(tmp_path_factory.mktemp("small"), books=2)


@pytest.fixture(scope="session")
def dataset(source, tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "made-up"
    stylegauge.build_bible(out, source=source, k=[2, 3], alpha=[0, 0.5, 1])
    return out


@pytest.fixture(scope="session")
def study(dataset, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    stylegauge.overlap(dataset, out)
    return out


@pytest.fixture(scope="session")
def reviews(tmp_path_factory):
    root = tmp_path_factory.mktemp("reviews")
    stylegauge.build_yelp(root / "reviews", source=write_reviews(root / "source"))
    return root / "reviews"


@pytest.fixture(scope="session")
def sources(reviews):
    return Dataset(reviews).labelled("transfer", "test").texts


@pytest.fixture(scope="session")
def yelp(tmp_path_factory):
    """The real corpus, built by whichever worker asks first."""
    root = tmp_path_factory.getbasetemp()
    out = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "yelp"
    with FileLock(out.with_suffix(".lock")):
        if not (out / "stylegauge.json").exists():
            stylegauge.build_yelp(out, source=SHARED / "data/yelp/source")
    return out


@pytest.fixture(scope="session")
def tiny_data(small_source, tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "tiny"
    stylegauge.build_bible(out, source=small_source, k=2, alpha=[0, 1])
    return out


@pytest.fixture(scope="session")
def backbones(small_source, tmp_path_factory):
    """Tiny random models by architecture. Llama's has no dropout, and BERT's has."""
    root, texts = (
        tmp_path_factory.mktemp("backbones"),
        [p.read_text() for p in small_source.iterdir()],
    )
    kinds = ("bert", "roberta", "modernbert", "distilbert", "gpt2", "llama", "bloom")
    return {
        kind: tiny_model(root / kind, kind, texts=texts, initializer_range=0.2) for kind in kinds
    }


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the Hub, for this process and its children, with a token that may write."""
    from huggingface_hub import constants
    from huggingface_hub.utils import _http

    with fake_hub() as hub:
        settings = {"HF_HUB_OFFLINE": False, "HF_HUB_DISABLE_XET": True}
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
            monkeypatch.setenv(name, str(int(value)))
        for name, place in (("HF_HUB_CACHE", "hub-cache"), ("HF_TOKEN_PATH", "no-token")):
            monkeypatch.setattr(constants, name, str(tmp_path / place))
            monkeypatch.setenv(name, str(tmp_path / place))
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_TOKEN", WRITE_TOKEN)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(access, "PAUSES", (0, 0, 0))
        monkeypatch.setattr(
            _http, "time", SimpleNamespace(**vars(time) | {"sleep": lambda _: None})
        )
        yield hub


@pytest.fixture
def chat_server(monkeypatch, tmp_path):
    """A stand-in for a language model's server, with an empty cache and no key."""
    monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with fake_chat_server() as server:
        yield server


@pytest.fixture
def blank_figures():
    """For tests that look at no picture. Fixtures of a wider scope still render theirs."""
    with without_rendering():
        yield


@pytest.fixture
def stand_ins(monkeypatch):
    """Simple rules in place of the pretrained models of `quality` and of the built-in judges."""
    yield use_stand_ins(monkeypatch)
    forget_the_quality_module()


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process, and gives (exit status, stdout, stderr)."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["stylegauge", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def open_report():
    """Opens a report.html in Chromium, and checks that it asks the network for nothing."""
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if chromium is None:
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
        )

        def open_page(path):
            page, requests = browser.new_page(), []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri())
            assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
            return page

        yield open_page
        browser.close()
