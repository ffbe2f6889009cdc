"""Times two of the benchmark's pipelines on two executors, and in plain gander on two threads."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import local_cluster
from gander_spark import Gander, plan, run
from gander_spark.cli import shipped
from pyspark.sql import SparkSession

JOBS = [
    ("point_join", "zones read by each task", []),
    ("overlay_coverage", "partitioned in space", ["--small-rows=0"]),
]
PARTS = 2


def cpu_seconds() -> float:
    """What this process and all below it have used, those that have ended included."""
    parents, ticks = {}, {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # it has just ended
            fields, process = path.read_text().rpartition(")")[2].split(), int(path.parent.name)
            parents[process], ticks[process] = int(fields[1]), sum(map(int, fields[11:15]))
    family = [os.getpid()]
    for member in family:
        family.extend(process for process, parent in parents.items() if parent == member)
    return sum(ticks[member] for member in family) / os.sysconf("SC_CLK_TCK")


def timed(work: Callable[[], object]) -> str:
    """Wall and CPU time of a second run, as the first warms Spark up."""
    work()
    start, used = time.monotonic(), cpu_seconds()
    work()
    return f"{time.monotonic() - start:.1f} s | {cpu_seconds() - used:.1f} s"


def on_spark(spark: SparkSession, gander: Gander, pipeline: str, flags: list[str]) -> None:
    run(spark, gander, plan(gander, pipeline, PARTS, flags), lambda _: None)


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as folder:
        for file in data.resolve().glob("*.*"):
            Path(folder, file.name).symlink_to(file)
        start = time.monotonic()
        spark = local_cluster.start(scratch)
        gander = shipped(spark, os.environ["GANDER_ARCHIVE"])
        print(f"Spark started in {time.monotonic() - start:.0f} s, with {cpu_seconds():.0f} s of CPU.\n")
        os.chdir(folder)
        print("| Pipeline | On Spark it is | Stages | gander | its CPU | Spark | its CPU |\n|---|---|--:|--:|--:|--:|--:|")
        for name, how, flags in JOBS:
            pipeline = f"{name}.yaml"
            plain = timed(partial(subprocess.run, [gander.command()[0], "run", "-q", "--threads=2", pipeline], check=True))
            cluster = timed(partial(on_spark, spark, gander, pipeline, flags))
            stages = len(plan(gander, pipeline, PARTS, flags).stages)
            print(f"| `{name}` | {how} | {stages} | {plain} | {cluster} |", flush=True)
        spark.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
