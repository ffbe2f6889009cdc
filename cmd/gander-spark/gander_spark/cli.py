"""The command line."""

import argparse
import sys

from pyspark.sql import SparkSession

from .driver import plan, run
from .task import Gander, GanderError

TASKS_PER_CORE = 2


def shipped(spark: SparkSession, archive: str, threads: int = 1, memory: str = Gander.memory) -> Gander:
    """Have Spark unpack the archive from `make dist` on every machine."""
    name = "gander-dist"
    spark.sparkContext.addArchive(f"{archive}#{name}")
    return Gander("gander/bin/gander", name, threads, memory)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gander-spark", description="Run a gander pipeline on a Spark cluster.")
    parser.add_argument("pipeline", help="the pipeline file")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--archive", help="the archive from `make dist`, to send to the executors")
    where.add_argument("--gander", default="gander", help="the program, if every machine has it (default on PATH)")
    parser.add_argument("--parts", type=int, help="the most tasks that share a source or step (default two for each core)")
    parser.add_argument("--small-rows", type=int, help="the most rows in a source that each task reads for itself")
    parser.add_argument("--task-memory", default=Gander.memory, help="each gander process's memory (default %(default)s)")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="give a parameter a value")
    parser.add_argument("--only", action="append", default=[], metavar="PIPELINE", help="run only this pipeline")
    parser.add_argument("--strict", action="store_true", help="fail on any warning")
    parser.add_argument("--explain", action="store_true", help="print the stages, and run none")
    return parser


def _plan_flags(args: argparse.Namespace) -> list[str]:
    flags = [f"--set={value}" for value in args.set] + [f"--only={name}" for name in args.only]
    if args.small_rows is not None:
        flags.append(f"--small-rows={args.small_rows}")
    return [*flags, f"--strict={args.strict}"]


def main(arguments: list[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    spark = SparkSession.builder.getOrCreate()
    threads = int(spark.conf.get("spark.task.cpus", "1") or 1)
    gander = Gander(args.gander, None, threads, args.task_memory)
    if args.archive:
        gander = shipped(spark, args.archive, threads, args.task_memory)
    parts = TASKS_PER_CORE * spark.sparkContext.defaultParallelism if args.parts is None else args.parts
    try:
        job = plan(gander, args.pipeline, parts, _plan_flags(args))
        sys.stderr.write(job.warnings)
        if args.explain:
            print(*map(job.describe, range(len(job.stages))), sep="\n")
            return 0
        run(spark, gander, job, lambda line: print(line, file=sys.stderr))
    except GanderError as error:
        print(error, file=sys.stderr)
        return 1
    print("Wrote", job.output)
    return 0
