"""A short visit to the site through WebDriver, for the browsers that Playwright cannot drive."""

import io
import shutil
import zipfile

from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from tests.conftest import write_files
from tests.grading import edited
from tests.site_visit import PATIENCE_MILLISECONDS
from tests.tables import SOLUTIONS

# Each browser has its own place for downloads, so the file is read from the link that offers it.
KEEP_DOWNLOADS = """
    const make = URL.createObjectURL;
    URL.createObjectURL = (blob) => make(window.downloaded = blob);
    HTMLAnchorElement.prototype.click = () => {};"""
DOWNLOADED = "return downloaded.arrayBuffer().then((bytes) => [...new Uint8Array(bytes)])"


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.add_argument("-headless")
    # With the driver's path given, Selenium downloads nothing.
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def walk(browser, address, scratch):
    """Fail, mend, hand in, reload and erase. Yields each stage's name once it has been checked."""

    def find(selector):
        return browser.find_element("css selector", selector)

    def until(condition):
        patience = PATIENCE_MILLISECONDS / 1000
        wait = WebDriverWait(browser, patience, 0.1, ignored_exceptions=[WebDriverException])
        wait.until(lambda _: condition())

    def press(*selectors):
        for selector in selectors:
            find(selector).click()
        until(lambda: not find("#stop").is_displayed())

    def open_files(files):
        for name in files:
            find("#open").send_keys(str(write_files(scratch, files) / name))
            until(lambda name=name: f"Opened {name}" in find("#message").text)

    browser.set_window_size(1366, 900)
    browser.get(address)
    until(lambda: find("#files button"))
    open_files(SOLUTIONS | edited("maze.py", ("queue.popleft()", "queue.pop()")))
    press("#check-all")
    assert "84/100" in find("#score").text
    assert find("#editor .proven").text.strip() == "cell = queue.pop()"
    yield "failed"

    open_files({"maze.py": SOLUTIONS["maze.py"]})
    press("#watch-tab")
    until(lambda: find("#sketch button"))
    press("#watch-sketch")
    assert "Step 1 of" in find("#film").text
    yield "watched"

    browser.execute_script(KEEP_DOWNLOADS)
    press("#pack")
    assert "100/100" in find("#message").text
    pack = zipfile.ZipFile(io.BytesIO(bytes(browser.execute_script(DOWNLOADED))))
    assert {name: pack.read(name).decode() for name in pack.namelist()} == SOLUTIONS
    yield "packed"

    press("#files button", ".cm-content")
    keys = webdriver.ActionChains(browser)
    keys.key_down(webdriver.Keys.CONTROL).send_keys("a").key_up(webdriver.Keys.CONTROL).perform()
    keys.send_keys("size = input").send_keys("()").perform()
    press("#run")
    assert "Nobody can type" in find("#after-prints").text
    assert find("#editor .pointed").text == "size = input()"
    yield "crashed"

    browser.refresh()
    until(lambda: find(".cm-content").text == "size = input()")
    yield "reloaded"

    press("#more", "#erase")
    until(find("#erase-now").is_displayed)
    find("#erase-now").click()
    until(lambda: "was erased" in find("#message").text)
    until(lambda: "NotImplementedError" in find(".cm-content").text)
    yield "erased"
