"""The site in Firefox. The other tests of the site use Chromium."""

import shutil

import pytest

from tests.conftest import require, require_module


@pytest.mark.slow
def test_a_student_fails_mends_hands_in_and_erases(site, tmp_path):
    require(shutil.which("firefox-esr") or shutil.which("firefox"), "firefox on PATH")
    require(shutil.which("geckodriver"), "geckodriver on PATH")
    require_module("selenium")
    from tests.site_walk import firefox, walk

    with firefox() as browser:
        assert [*walk(browser, site[1], tmp_path)][-1] == "erased"
