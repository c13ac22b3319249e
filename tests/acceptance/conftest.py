import pytest


@pytest.fixture(scope="module")
def model_downloads():
    """Lets a module's tests download public models, which the suite otherwise forbids."""
    from huggingface_hub import constants

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield
