"""The manual's links lead somewhere, and its reference names every key."""

import re
from dataclasses import fields

import pytest

from grader.spec.settings import Settings
from tests.tables import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_its_heading(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_reference_has_every_public_key():
    for key in fields(Settings):
        assert f"| `{key.name}` |" in REFERENCE or f"| `[{key.name}]` |" in REFERENCE
