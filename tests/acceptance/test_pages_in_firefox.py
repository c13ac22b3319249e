"""Every test of the reports' pages again, in Firefox."""

import pytest

from tests.acceptance.firefox import firefox_tabs
from tests.reports.test_pages import *  # noqa: F403

pytestmark = pytest.mark.acceptance
new_tab = pytest.fixture(firefox_tabs, scope="module", name="new_tab")
