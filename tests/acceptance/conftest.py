import os

import pytest


@pytest.fixture(scope="module")
def model_downloads():
    """Lets a module's tests, and their children, download public models into the user's cache."""
    from huggingface_hub import constants

    cache = os.environ["STYLEGAUGE_TESTS_REAL_HUB_CACHE"] or constants.HUGGINGFACE_HUB_CACHE
    cache = os.path.expandvars(os.path.expanduser(cache))  # noqa: PTH111
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setenv("HF_HUB_OFFLINE", "0")
        patch.setattr(constants, "HF_HUB_CACHE", cache)
        patch.setenv("HF_HUB_CACHE", cache)
        yield
