"""Checkouts of one project, each with its own cache. Its .job files are those of tests/plugin/probe.cpp."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ASSETC = os.environ["ASSETC"]
PROBE = os.environ["ASSETC_PROBE"]
# Tests give the same result under any scheduler, and with any proxy.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("ASSETC_", "SLURM_", "CI_NODE_", "JOB_COMPLETION_", "GITHUB_"))
    and not name.lower().endswith("_proxy")
}

# Each way in which a result can be found or stored. Seven jobs are worth sharing.
GAME = {
    "plain.job": "text plain\nwarn odd\nlate-ref data.txt",
    "large.job": "noise 1200000\nfill 700000 x",
    "empty.job": "text",
    "reads.job": "read data.txt\nhas-tag mobile",
    "first.job": "cost 1\ntext first",
    "second.job": "order first.job\norder data.txt\ntake first.job",
    "copy.job": "products second.job\ncopy",
    "data.txt": "data",
}


class Checkout:
    def __init__(self, folder, files, config=""):
        self.folder = folder
        for path, text in files.items():
            self.put(path, text)
        (folder / "assetc.toml").write_text(f"plugins = ['{PROBE}']\n{config}")

    def put(self, path, text):
        (self.folder / "assets").mkdir(parents=True, exist_ok=True)
        (self.folder / "assets" / path).write_text(text)

    def run(self, *arguments, **variables):
        command = [ASSETC, "build", *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=ENVIRONMENT | variables, capture_output=True, text=True, timeout=60
        )

    def build(self, *arguments, code=0, **variables):
        """The report, with `ran`, the calls of ProcessJob, and `trouble`, the messages about no file."""
        log = self.folder / "probe.log"
        log.unlink(missing_ok=True)
        start = time.monotonic()
        result = self.run("--json", *arguments, **variables)
        assert result.returncode == code, result.stdout + result.stderr
        report = json.loads(result.stdout)
        return report | {
            "ran": sorted(line[6:] for line in log.read_text().splitlines() if line.startswith("start ")),
            "trouble": [
                item["severity"] + ": " + item["message"]
                for item in report["diagnostics"]
                if not item["file"]
            ],
            "seconds": time.monotonic() - start,
            "printed": result.stdout + result.stderr,
        }

    def output(self):
        files = (self.folder / "build").rglob("*")
        return {file.relative_to(self.folder): file.read_bytes() for file in files if file.is_file()}


class SharingTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="assetc-sharing-")
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        self.shared = self.root / "shared cache"
        self.folder_url = self.shared.as_uri()

    def checkout(self, files=GAME, config=""):
        return Checkout(Path(tempfile.mkdtemp(dir=self.root)), files, config)

    def assert_same_as_local(self, checkout, files=GAME, config="", arguments=()):
        local = self.checkout(files, config)
        local.build(*arguments)
        self.assertTrue(local.output())
        self.assertEqual(checkout.output(), local.output())

    def assert_one_warning(self, report, *words):
        self.assertEqual(len(report["trouble"]), 1, report["trouble"])
        for word in ("warning: the shared cache", *words):
            self.assertIn(word, report["trouble"][0])


class AnyRemoteTests:
    """What holds for each kind of remote. The test gives `url`, and `shared`, the folder behind it."""

    def test_a_second_checkout_runs_nothing_and_gets_the_same_bytes_and_warnings(self):
        first, second = self.checkout(), self.checkout()
        wrote = first.build("--remote", self.url, "--remote-write")
        self.assertEqual(wrote["remote"], {"fetched": 0, "sent": 7})
        read = second.build(ASSETC_REMOTE=self.url)
        self.assertEqual((read["ran"], read["remote"], read["trouble"]), ([], {"fetched": 7, "sent": 0}, []))
        self.assertEqual(read["diagnostics"], wrote["diagnostics"])
        self.assertEqual(first.output(), second.output())

    def test_nothing_is_written_unless_asked_and_then_also_what_was_built_before(self):
        first = self.checkout()
        self.shared.mkdir(exist_ok=True)
        time.sleep(0.05)  # Files this old get a receipt.
        first.build("--remote", self.url)
        self.assertEqual(list(self.shared.iterdir()), [])
        report = first.build("--remote", self.url, "--remote-write")
        self.assertEqual((report["ran"], report["remote"]["sent"]), ([], 7))
        stamps = {file: file.stat().st_ctime_ns for file in self.shared.iterdir()}
        self.assertEqual(first.build("--remote", self.url, "--remote-write")["remote"]["sent"], 0)
        self.assertEqual(stamps, {file: file.stat().st_ctime_ns for file in self.shared.iterdir()})
        self.assertEqual(self.checkout().build("--remote", self.url)["ran"], [])

    def test_damage_costs_one_warning_and_a_writer_repairs_it(self):
        damages = {
            "flipped": lambda data: data[:-1] + bytes([data[-1] ^ 1]) if data else b"x",
            "cut": lambda data: data[: len(data) // 2],
            "grown": lambda data: data + b"12345678",
        }
        self.checkout().build("--remote", self.url, "--remote-write")
        for kind in ("product", "result"):
            for name, damage in damages.items():
                with self.subTest(kind=kind, damage=name):
                    for file in self.shared.glob(f"*.{kind}"):
                        file.write_bytes(damage(file.read_bytes()))
                    victim = self.checkout()
                    self.assert_one_warning(victim.build("--remote", self.url, "--remote-write"), "damaged")
                    self.assert_same_as_local(victim)
                    report = self.checkout().build("--remote", self.url)
                    self.assertEqual((report["ran"], report["trouble"]), ([], []))

    def test_evicted_products_are_a_quiet_miss_and_a_warm_writer_restores_them(self):
        first = self.checkout()
        first.build("--remote", self.url, "--remote-write")
        for file in self.shared.glob("*.product"):
            file.unlink()
        second = self.checkout()
        self.assertEqual(second.build("--remote", self.url)["trouble"], [])
        self.assertEqual(first.output(), second.output())
        first.build("--remote", self.url, "--remote-write")
        self.assertEqual(self.checkout().build("--remote", self.url)["ran"], [])
