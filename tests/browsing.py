import pytest


def fits_a_phone(page):
    page.locator(".stills").first.wait_for(state="detached")  # the players have started
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
    too_wide = """[...document.querySelectorAll("html, pre, figure")]
        .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName)"""
    return page.evaluate(too_wide) == []


def tab_to(page, control):
    for _ in range(60):
        page.keyboard.press("Tab")
        if control.evaluate("each => each === document.activeElement"):
            return
    pytest.fail("Tab does not reach it")
