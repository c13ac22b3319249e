"""Every test of the packet's page again, in Firefox."""

import pytest

from tests.acceptance.firefox import firefox_tabs
from tests.studies.ratings.test_page import *  # noqa: F403

pytestmark = pytest.mark.acceptance
new_tab = pytest.fixture(firefox_tabs, scope="module", name="new_tab")
