"""Times three of the benchmark's pipelines on two executors, and in plain gander on two threads."""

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
    ("dissolve", "shuffled by key", []),
]
PARTS = 2


def seconds(work: Callable[[], object]) -> float:
    """The better of two runs, as the first also warms Spark up."""
    times = []
    for _ in range(2):
        start = time.monotonic()
        work()
        times.append(time.monotonic() - start)
    return min(times)


def on_spark(spark: SparkSession, gander: Gander, pipeline: str, flags: list[str]) -> None:
    run(spark, gander, plan(gander, pipeline, PARTS, flags), lambda _: None)


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as folder:
        for file in data.resolve().glob("*.*"):
            Path(folder, file.name).symlink_to(file)
        start = time.monotonic()
        spark = local_cluster.start(scratch)
        gander = shipped(spark, os.environ["GANDER_ARCHIVE"])
        print(f"Spark started in {time.monotonic() - start:.0f} s.\n")
        os.chdir(folder)
        print("| Pipeline | On Spark it is | Stages | gander | Spark | Ratio |\n|---|---|--:|--:|--:|--:|")
        for name, how, flags in JOBS:
            pipeline = f"{name}.yaml"
            plain = seconds(partial(subprocess.run, [gander.command()[0], "run", "-q", "--threads=2", pipeline], check=True))
            cluster = seconds(partial(on_spark, spark, gander, pipeline, flags))
            stages = len(plan(gander, pipeline, PARTS, flags).stages)
            print(f"| `{name}` | {how} | {stages} | {plain:.1f} s | {cluster:.1f} s | {cluster / plain:.1f} |", flush=True)
        spark.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
