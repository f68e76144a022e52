"""--shard, with a folder as the shared cache."""

from checkouts import SharingTest

COSTS = {f"j{number:02}.job": 1000 * (1 + number * number % 17) for number in range(40)}
CHAIN = {"a.job": "cost 1\ntext a", "b.job": "order a.job\ntake a.job", "c.job": "products b.job\ntake b.job"}
FILES = (
    CHAIN
    | {name: f"cost {cost}\ntext {name}\norder base.txt" for name, cost in COSTS.items()}
    | {"base.txt": ""}
)


def array(element, elements):
    """What Slurm tells a batch script, for a list of numbers and two tasks."""
    numbers = dict(ID=element, MIN=elements[0], MAX=elements[-1], COUNT=len(elements), STEP=1)
    variables = {f"SLURM_ARRAY_TASK_{name}": str(number) for name, number in numbers.items()}
    return variables | dict(SLURM_PROCID="0", SLURM_NTASKS="2")


class ShardTest(SharingTest):
    def shard(self, place, *arguments, files=FILES):
        checkout = self.checkout(files)
        report = checkout.build("--remote", self.folder_url, "--shard", place, *arguments)
        self.assertFalse((checkout.folder / "build").exists())
        return report["ran"]

    def test_shards_run_each_job_once_in_even_shares_and_keep_a_chain_together(self):
        shares = [self.shard(f"{index}/4") for index in range(4)]
        self.assertEqual(sorted(sum(shares, [])), sorted(CHAIN | COSTS))
        self.assertIn(True, [set(CHAIN) <= set(share) for share in shares])
        loads = [sum(COSTS.get(job, 0 if job == "a.job" else 20_000) for job in share) for share in shares]
        self.assertLess(max(loads), 1.03 * min(loads))
        last = self.checkout(FILES)
        self.assertEqual(last.build("--remote", self.folder_url)["ran"], [])
        self.assert_same_as_local(last, FILES)

    def test_the_last_step_does_the_work_of_a_lost_shard_and_what_jobs_discover(self):
        files = FILES | {"j00.job": "late-ref late.bin.job", "late.bin.job": "text late"}
        roots = ("--root", "j*.job", "--root", "c.job")
        done = self.shard("0/3", *roots, files=files) + self.shard("2/3", *roots, files=files)
        last = self.checkout(files)
        rest = last.build("--remote", self.folder_url, *roots)["ran"]
        self.assertEqual(sorted(done + rest), sorted([*CHAIN, *COSTS, "late.bin.job"]))
        self.assertLess(len(rest), 20)
        self.assert_same_as_local(last, files, arguments=roots)

    def test_a_job_that_serves_two_platforms_stays_with_one_shard(self):
        files = FILES | {"extra.job": "text x\nonly-on mobile\njob big\ncost 50000"}
        runs = []
        for index in range(3):
            self.folder_url = (self.root / f"apart{index}").as_uri()
            runs += self.shard(f"{index}/3", "-p", "desktop", "-p", "mobile", files=files)
        self.assertEqual(sorted(runs), sorted([*CHAIN, *COSTS, "extra.job", "extra.jobbig"]))

    def test_auto_reads_each_scheduler(self):
        checkout = self.checkout(FILES)

        def share(place, **variables):
            return checkout.build("--dry-run", "--shard", place, **variables)["platforms"][0]["explain"]

        expected = share("2/4")
        self.assertNotIn(expected, ([], share("1/4")))
        for variables in (
            dict(SLURM_PROCID="2", SLURM_STEP_NUM_TASKS="4", SLURM_NTASKS="8", CI_NODE_TOTAL="1"),
            array(5, [1, 3, 5, 7]),
            array(3, [1, 3]) | dict(SLURM_STEP_NUM_TASKS="2"),
            dict(CI_NODE_INDEX="3", CI_NODE_TOTAL="4", SLURM_PROCID="0", SLURM_NTASKS="8"),
            dict(CI_NODE_INDEX="3", CI_NODE_TOTAL="4", SLURM_PROCID="0", SLURM_STEP_NUM_TASKS="1"),
            dict(CI_NODE_INDEX="3", CI_NODE_TOTAL="4"),
        ):
            self.assertEqual(share("auto", **variables), expected, variables)
        self.assertEqual(share("auto/4", JOB_COMPLETION_INDEX="2"), expected)

    def test_a_wrong_place_is_refused(self):
        checkout = self.checkout(FILES)
        for place, variables, words in (
            ("4/4", {}, "count from 0"),
            ("0/0", {}, "count from 0"),
            ("-1/4", {}, "must be I/N"),
            ("0/70000", {}, "65,536"),
            ("auto", {}, "found no task"),
            ("auto", {"SLURM_PROCID": "0", "SLURM_NTASKS": "4"}, "srun"),
            ("auto", array(1, [0, 1, 2, 7]), "not evenly spaced"),
            ("auto", {"CI_NODE_INDEX": "0", "CI_NODE_TOTAL": "4"}, "counts from 1"),
            ("auto", {"JOB_COMPLETION_INDEX": "1"}, "auto/N"),
            ("0/2", {}, "needs a shared cache"),
        ):
            result = checkout.run(f"--shard={place}", **variables)
            self.assertEqual(result.returncode, 2)
            self.assertIn(words, result.stderr)
