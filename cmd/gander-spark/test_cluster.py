"""Runs on real executors must give the rows of plain gander. See `make test-spark`."""

import contextlib
import os
import random
import signal
import struct
import subprocess
import tempfile
import threading
import unittest
from collections.abc import Callable
from pathlib import Path

import local_cluster
import pyarrow as pa
import pyarrow.parquet as pq
from gander_spark import Gander, GanderError, plan, run
from gander_spark.cli import main
from pyspark.sql import SparkSession

ROWS = 20_000
SOURCES = """
sources:
  - {id: points, uri: points.parquet, geom_field: shape, crs: 'EPSG:25833'}
  - {id: plots, uri: plots.parquet, geom_field: shape, crs: 'EPSG:25833'}
  - {id: fields, uri: fields.parquet, geom_field: shape, crs: 'EPSG:25833'}
"""
NUMBERED = "{type: attributes, columns: [{to: n, func: seq}]}"
OVERLAY = "base: plots\nsteps: [{type: intersect_overlay, source: fields, fields: {field: id}, rejects: rest}]"


def write_layer(path: Path, size: float) -> None:
    """Scatter triangles of up to some size, or points."""
    draw, shapes = random.Random(path.name), []
    for _ in range(ROWS):
        x, y, side = draw.gauss(5e5, 1500), draw.gauss(66e5, 1500), size * draw.uniform(0.2, 1)
        triangle = struct.pack("<BIII8d", 1, 3, 1, 4, x, y, x + side, y, x, y + side, x, y)
        shapes.append(triangle if size else struct.pack("<BI2d", 1, 1, x, y))
    keys, values = [f"k{draw.randrange(300)}" for _ in shapes], [draw.gauss(0, 1) for _ in shapes]
    pq.write_table(pa.table({"id": range(ROWS), "key": keys, "value": values, "shape": shapes}), path, row_group_size=3000)


def parent_of(process: int) -> int:
    return int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(process)]))


class ClusterTest(unittest.TestCase):
    spark: SparkSession
    gander: Gander

    @classmethod
    def setUpClass(cls) -> None:
        archive = os.path.abspath(os.environ["GANDER_ARCHIVE"])
        cls.spark = local_cluster.start(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.addClassCleanup(cls.spark.stop)
        cls.enterClassContext(contextlib.chdir(cls.enterClassContext(tempfile.TemporaryDirectory())))
        for name, size in {"points": 0, "plots": 40, "fields": 60}.items():
            write_layer(Path(f"{name}.parquet"), size)
        Path("first.yaml").write_text(SOURCES + "base: points\noutput: {path: first.parquet, layer: first}")
        # The command ships the archive, which the tests go on to use.
        if main(["first.yaml", "--archive", archive, "--explain"]) != 0:
            raise AssertionError("the command failed")
        cls.gander = Gander("gander/bin/gander", "gander-dist")

    def write_pipeline(self, text: str) -> str:
        name = f"{self._testMethodName}.yaml"
        Path(name).write_text(SOURCES + text + "\nparams: {to: whole}\noutput: {path: '${to}/out.parquet', layer: out}")
        return name

    def compare(self, text: str, small_rows: int, planned: str, say: Callable[[str], None] = print) -> None:
        pipeline, whole, parts = self.write_pipeline(text), Path(self._testMethodName), Path(f"{self._testMethodName}_parts")
        subprocess.run([self.gander.command()[0], "run", "--quiet", pipeline, f"--set=to={whole}"], check=True)
        job = plan(self.gander, pipeline, 4, [f"--small-rows={small_rows}", f"--set=to={parts}"])
        self.assertIn(planned, [about for stage in job.stages for about in stage.about])
        run(self.spark, self.gander, job, say)
        layers = [path.relative_to(whole) for path in whole.rglob("*.parquet")]
        self.assertEqual(len(layers), 1 + text.count("rejects"))
        for layer in layers:
            files = sorted((parts / layer).glob("*.parquet"))
            want, got = pq.read_table(whole / layer), pa.concat_tables(map(pq.read_table, files))
            self.assertEqual(len(files), 4)
            self.assertGreaterEqual(len(want), 300)
            self.assertTrue(got.equals(want), f"the rows of {layer} differ")
        self.assertEqual(list(parts.rglob(".*")), [])

    def test_point_join(self) -> None:
        steps = f"base: points\nsteps: [{{type: spatial_join, source: fields, fields: {{field: id}}}}, {NUMBERED}]"
        self.compare(steps, ROWS, 'each task reads all of source "fields"')

    def test_overlay(self) -> None:
        self.compare(OVERLAY, 0, "partition in space")

    def test_dissolve(self) -> None:
        self.compare("base: plots\nsteps: [{type: dissolve, by: [key], aggregates: [{from: value, how: sum}]}]", 0, "shuffle by key")

    def test_rejects(self) -> None:
        steps = "{type: spatial_join, source: fields, rejects: outside}, {type: remove_duplicates, by: [key], rejects: repeated}"
        self.compare(f"base: points\nsteps: [{steps}]", ROWS, 'write layer "repeated"')

    def test_killed_executor(self) -> None:
        context = self.spark.sparkContext
        # A Python worker is the child of a daemon, which is the executor's.
        executors = {parent_of(daemon) for daemon in context.range(20, numSlices=20).map(lambda _: os.getppid()).collect()}
        self.assertEqual(len(executors), 2)
        victim, killed, ended = executors.pop(), threading.Event(), threading.Event()
        ancestor = victim
        while ancestor not in (0, 1, os.getpid()):
            ancestor = parent_of(ancestor)
        self.assertEqual(ancestor, os.getpid(), "the executor must be one that this test started")

        def kill_midway() -> None:
            tracker = context.statusTracker()
            while not ended.wait(0.02):
                stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
                if any(stage and stage.numTasks == 4 and stage.numActiveTasks and stage.numCompletedTasks for stage in stages):
                    os.kill(victim, signal.SIGKILL)
                    killed.set()
                    return

        def say(line: str) -> None:
            print(line)
            if "tasks: step 1 (intersect_overlay)" in line:
                threading.Thread(target=kill_midway).start()

        try:
            self.compare(OVERLAY, 0, "partition in space", say)
        finally:
            ended.set()
        self.assertTrue(killed.is_set())

    def test_a_failure_is_in_ganders_words_and_leaves_nothing(self) -> None:
        pipeline = self.write_pipeline("base: points\nmapping: [{to: n, expr: \"CAST(if(id = 19000, key, '1') AS INTEGER)\"}]")
        with self.assertRaisesRegex(GanderError, r"^[^\n]*row 19001") as caught:
            run(self.spark, self.gander, plan(self.gander, pipeline, 2, ["--set=to=failed"]))
        self.assertNotIn("Traceback", str(caught.exception))
        self.assertEqual(list(Path().glob("failed/*")), [])
