"""A project whose sources are made, and whose products are read, by other programs."""

import subprocess

from project import ProjectTest


class ToolTest(ProjectTest):
    def setUp(self):
        super().setUp()
        (self.root / "assets").mkdir()

    def write(self, path, content, **settings):
        super().write(path, content.encode() if isinstance(content, str) else content, **settings)

    def sidecar(self, path, **settings):
        super().write(path + ".assetinfo", {"settings": settings})

    def tool(self, *command):
        """Runs a program in the project's folder, and returns its output."""
        done = subprocess.run(command, cwd=self.root, capture_output=True)
        self.assertEqual(done.returncode, 0, (done.stdout[-2000:] + done.stderr).decode(errors="replace"))
        return done.stdout

    def saved(self, path, extension):
        """A product as a file."""
        file = self.root / (path.replace("/", "_") + extension)
        file.write_bytes(self.product(path))
        return file

    def needs(self):
        """The dependencies of each asset, all by path."""
        assets = self.listing().values()
        paths = {asset["guid"]: asset["path"] for asset in assets}
        return {asset["path"]: sorted(paths[guid] for guid in asset["deps"]) for asset in assets}

    def assert_reports(self, severity, expected):
        """Just these files get messages for desktop. As "line:column: message", they match these patterns."""
        said = {}
        for entry in self.report("desktop", code=int(severity == "error"))["diagnostics"]:
            self.assertEqual(entry["severity"], severity, entry)
            file = entry["file"].removeprefix("assets/")
            said[file] = said.get(file, "") + f"{entry['line']}:{entry['column']}: {entry['message']}\n"
        self.assertEqual(sorted(said), sorted(expected), said)
        for file, pattern in expected.items():
            self.assertRegex(said[file], pattern, file)

    def assert_copied(self, *paths):
        listing = self.listing()
        for path in paths:
            self.assertEqual(listing[path]["file"], path)
            self.assertEqual(self.product(path), (self.root / "assets" / path).read_bytes(), path)

    def assert_reproducible(self):
        """A build of the last platform with another cache and number of threads gives the same bytes."""
        self.build(self.platform, "-o", "again", "--cache", "other-cache", "-j", "1")
        first, second = (
            {file.name: file.read_bytes() for file in (self.root / out / self.platform).glob("[!.]*")}
            for out in ("build", "again")
        )
        self.assertTrue(first and first == second)
