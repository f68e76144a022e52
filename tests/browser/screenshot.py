"""Writes a picture of the report of examples/village to the given PNG file."""

import sys
import tempfile
from pathlib import Path

from browser import ROOT, start_chromium, write_report
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, start_chromium(1200, 680) as driver:
        driver.get(write_report(ROOT / "examples/village", Path(scratch), "village").as_uri())
        driver.find_element(By.XPATH, "//*[@id='list']//button[contains(., 'Meshes/barrel.mesh')]").click()
        WebDriverWait(driver, 30).until(lambda _: driver.find_elements(By.ID, "why"))
        Path(sys.argv[1]).write_bytes(driver.get_screenshot_as_png())


if __name__ == "__main__":
    main()
