"""examples/cluster/slurm.sh on a real Slurm with two nodes.

./dev servers gives it network and process namespaces of its own. So srun, which listens on every address, has
only loopback, and no daemon can outlive the test.
"""

import os
import re
import socket
import subprocess
import time
from pathlib import Path

from checkouts import ASSETC, ENVIRONMENT, SharingTest
from nginx_server import TOOLS, nginx

SCRIPT = Path(__file__).resolve().parents[2] / "examples/cluster/slurm.sh"
FILES = {f"f{number}.in": str(number) for number in range(24)}
CONFIG = "[[commands]]\nmatch = '*.in'\nrun = ['sh', 'tool.sh', '{input}']"
# The first shard to reach this file is killed.
TOOL = (
    'if [ "$1" = assets/f7.in ] && rmdir doomed 2>/dev/null; then kill -s KILL $PPID; fi; echo "made from $1"'
)


class SlurmTest(SharingTest):
    def start_cluster(self):
        self.assertEqual(
            [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))],
            [],
            "run ./dev servers",
        )
        plugins = next(TOOLS.glob("usr/lib/*/slurm-wlm"))
        for name in ("sbatch", "srun", "sinfo"):
            (self.root / name).symlink_to(next(TOOLS.glob(f"usr/bin/{name}*")))
        self.environment = ENVIRONMENT | {
            "SLURM_CONF": str(self.root / "slurm.conf"),
            "LD_LIBRARY_PATH": f"{plugins}:{plugins.parent}",
            "PATH": f"{self.root}:{Path(ASSETC).parent}:{os.environ['PATH']}",
        }
        host = socket.gethostname().split(".")[0]
        (self.root / "slurm.conf").write_text(
            f"""
            ClusterName=test
            SlurmctldHost={host}(127.0.0.1)
            SlurmUser=root
            AuthType=auth/none
            CredType=cred/none
            PluginDir={plugins}
            MailProg=/bin/true
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/none
            SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
            SlurmdParameters=config_overrides
            StateSaveLocation={self.root}/state
            SlurmdSpoolDir={self.root}/spool-%n
            SlurmctldPidFile={self.root}/controller.pid
            SlurmdPidFile={self.root}/%n.pid
            NodeName=one NodeHostname={host} NodeAddr=127.0.0.1 Port=17001 CPUs=1
            NodeName=two NodeHostname={host} NodeAddr=127.0.0.1 Port=17002 CPUs=1
            PartitionName=all Nodes=ALL Default=YES State=UP
            """
        )
        daemons = TOOLS / "usr/sbin"
        self.start(daemons / "slurmctld-wlm", "-D", "-i")
        for node in ("one", "two"):
            self.start(daemons / "slurmd-wlm", "-D", "-N", node, "-d", daemons / "slurmstepd-wlm")
        deadline = time.monotonic() + 30
        while self.slurm("sinfo", "--noheader", "--format=%D %t").stdout.strip() != "2 idle":
            self.assertLess(time.monotonic(), deadline, (self.root / "daemons.log").read_text())
            time.sleep(0.2)

    def start(self, *command):
        with open(self.root / "daemons.log", "a") as log:
            daemon = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.kill)

    def slurm(self, *command, cwd=None):
        return subprocess.run(
            command, env=self.environment, cwd=cwd, capture_output=True, text=True, timeout=90
        )

    def test_shards_with_one_killed_end_in_the_bytes_of_a_local_build(self):
        self.start_cluster()
        url = self.enterContext(nginx(self.shared))
        cluster, local = self.checkout(FILES, CONFIG), self.checkout(FILES, CONFIG)
        for checkout in (cluster, local):
            (checkout.folder / "tool.sh").write_text(TOOL)
        (cluster.folder / "doomed").mkdir()
        job = self.slurm(
            "sbatch", "--wait", "--nodes=2", "--output=job.log", SCRIPT, "--remote", url, cwd=cluster.folder
        )
        self.assertEqual(job.returncode, 0, job.stderr + (self.root / "daemons.log").read_text())
        log = (cluster.folder / "job.log").read_text()
        self.assertRegex(log, r"task \d: Killed")
        # The shard that lived, then the last step.
        self.assertEqual(re.findall(r"(\d+) jobs fetched, (\d+) sent", log), [("0", "12"), ("12", "12")], log)
        local.build()
        self.assertTrue(local.output())
        self.assertEqual(cluster.output(), local.output())

    def test_the_elements_of_an_array_take_each_job_once(self):
        self.start_cluster()
        checkout = self.checkout(FILES, CONFIG)
        for number, array in enumerate(("1-7:3%2", "0,4,8")):
            with self.subTest(array):
                options = ["--wait", f"--array={array}", f"--output={number}-%a.log"]
                command = "assetc build --dry-run --shard auto"
                job = self.slurm("sbatch", *options, "--wrap", command, cwd=checkout.folder)
                logs = [log.read_text() for log in checkout.folder.glob(f"{number}-*.log")]
                self.assertEqual(job.returncode, 0, logs)
                self.assertEqual(sorted(re.findall(r"f\d+\.in", "".join(logs))), sorted(FILES), logs)
