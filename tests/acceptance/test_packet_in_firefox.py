"""Every test of the packet's page again, in Firefox."""

import os
import shutil
from functools import partial

import pytest

from tests.studies.ratings.test_page import *  # noqa: F403

pytestmark = pytest.mark.acceptance


@pytest.fixture(scope="module")
def new_tab():
    from tests.acceptance.firefox import FirefoxTab

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        assert not os.environ.get("CI"), "CI must have Firefox"
        pytest.skip("needs Firefox")
    return partial(FirefoxTab, program)
