"""Builds projects, writes their reports, and opens them in headless Chromium."""

import os
import shutil
import subprocess
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

ROOT = Path(__file__).resolve().parents[2]
ASSETC = os.environ.get("ASSETC", ROOT / "build/release/assetc")


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise SystemExit(f"{name} is not on the PATH")
    return path


def start_chromium(width: int = 1280, height: int = 800) -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
    flags += ["disable-component-update", "disable-sync", "disable-dev-shm-usage"]
    if os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium refuses to start as root without it.
    for flag in flags:
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
    resize(driver, width, height)
    return driver


def resize(driver: webdriver.Chrome, width: int, height: int) -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def write_report(project: Path, scratch: Path, title: str) -> Path:
    page = scratch / "report.html"
    build = ["build", str(project), "-o", str(scratch / "out"), "--cache", str(scratch / "cache")]
    for arguments in (build, ["report", str(scratch / "out/generic"), "-o", str(page), "--title", title]):
        done = subprocess.run([ASSETC, *arguments], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
    return page
