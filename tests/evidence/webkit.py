"""Walk the site in WebKitGTK, which has Safari's engine: xvfb-run python -m tests.evidence.webkit

It needs Debian's `webkit2gtk-driver`, `xvfb` and `xauth`.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from selenium import webdriver

from tests.conftest import gridwalk
from tests.site_visit import served
from tests.site_walk import walk


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshots", type=Path, help="a folder for a picture of each stage")
    screenshots = parser.parse_args().screenshots
    driver = shutil.which("WebKitWebDriver")
    if driver is None:
        sys.exit("WebKitWebDriver is not on the PATH. Install Debian's webkit2gtk-driver.")
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        gridwalk("site", site, code=0)
        service = webdriver.WebKitGTKService(driver)
        with served(site) as address, webdriver.WebKitGTK(service=service) as browser:
            print("WebKitGTK", browser.capabilities["browserVersion"])
            for stage in walk(browser, address, Path(scratch)):
                print(f"{stage}: as expected", flush=True)
                if screenshots:
                    screenshots.mkdir(parents=True, exist_ok=True)
                    browser.save_screenshot(screenshots / f"{stage}.png")


if __name__ == "__main__":
    main()
