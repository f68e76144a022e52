"""The shared cache in a folder, and what is shared at all."""

import fcntl
import itertools
import signal
import time

from checkouts import GAME, AnyRemoteTests, SharingTest


class FolderTest(AnyRemoteTests, SharingTest):
    def setUp(self):
        super().setUp()
        self.url = self.folder_url

    def test_results_for_other_inputs_and_platforms_stand_side_by_side(self):
        variants = list(itertools.product(("one", "two"), ("desktop", "mobile")))
        for data, platform in variants:
            self.checkout(GAME | {"data.txt": data}).build(
                "-p", platform, "--remote", self.url, "--remote-write"
            )
        for data, platform in variants:
            reader = self.checkout(GAME | {"data.txt": data})
            self.assertEqual(reader.build("-p", platform, "--remote", self.url)["ran"], [])
            self.assert_same_as_local(reader, GAME | {"data.txt": data}, arguments=("-p", platform))
        report = self.checkout(GAME | {"data.txt": "three"}).build("--remote", self.url)
        self.assertEqual(report["ran"], ["reads.job", "second.job"])

    def test_failures_and_jobs_that_are_cheaper_to_run_are_not_sent(self):
        files = {
            "bad.job": "throw no",
            "quick.job": "cost 100",
            "bulky.job": "cost 1000\nfill 900000 x",
            "a.json": "{}",
        }
        report = self.checkout(files).build("--remote", self.url, "--remote-write", code=1)
        self.assertEqual(report["remote"]["sent"], 0)
        self.assertEqual(list(self.shared.iterdir()), [])

    def test_a_command_is_shared_only_with_those_who_have_the_same_script(self):
        config = "[[commands]]\nmatch = '*.in'\nrun = ['sh', 'tool.sh', '{input}']"
        fetched = []
        for script in ("echo $1", "echo $1", "echo $1 $1"):
            checkout = self.checkout({"a.in": ""}, config)
            (checkout.folder / "tool.sh").write_text(script)
            fetched.append(checkout.build("--remote", self.url, "--remote-write")["remote"]["fetched"])
        self.assertEqual(fetched, [0, 1, 0])

    def test_trouble_does_not_fail_a_strict_build_and_is_not_repeated_by_the_next(self):
        checkout = self.checkout({"a.job": "text a"})
        time.sleep(0.05)  # Files this old get a receipt.
        self.assert_one_warning(
            checkout.build("--strict", "--remote", self.url + "/not/mounted", "--remote-write"),
            "not a folder",
        )
        self.assertFalse(self.shared.exists())
        self.assertEqual(checkout.build("--strict")["diagnostics"], [])

    def test_a_folder_that_hangs_costs_one_warning(self):
        files = {"a.job": "text a"}
        self.checkout(files).build("--remote", self.url, "--remote-write")
        # A lease makes any other open of the file wait, and tells its holder by this signal.
        self.addCleanup(signal.signal, signal.SIGIO, signal.signal(signal.SIGIO, signal.SIG_IGN))
        with open(next(self.shared.glob("*.result")), "r+b") as leased:
            fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            report = self.checkout(files).build("--remote", self.url)
        self.assert_one_warning(report, "does not answer")
        self.assertEqual(report["ran"], ["a.job"])

    def test_a_wrong_call_says_what_is_wrong_and_shows_no_secret(self):
        checkout = self.checkout()
        for arguments, words in (
            (["--remote-write"], "needs a shared cache"),
            (["--remote", "/mnt/cache"], "file://"),
            (["--remote", "file://cache"], "absolute path"),
            (["--remote", "ftp://me:secret@127.0.0.1/"], "https://"),
            (["--remote", "http://me:sec/secret@127.0.0.1/"], "%2F"),
            (["--remote", "http://127.0.0.1:secret?x@127.0.0.1/"], "%3F"),
            (["--remot=http://me:secret@127.0.0.1/game?key=secret"], "did you mean '--remote'?"),
            ([".", "http://me:secret@127.0.0.1/game?key=secret"], "http://127.0.0.1/game"),
            (["--remote", "http://127.0.0.1/"], "one line"),
        ):
            result = checkout.run(*arguments, ASSETC_REMOTE_TOKEN="secret\nX: y")
            self.assertEqual(result.returncode, 2)
            self.assertIn(words, result.stderr)
            self.assertNotIn("secret", result.stderr)
