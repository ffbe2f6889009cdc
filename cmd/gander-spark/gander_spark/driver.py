"""Following a job's stages."""

import contextlib
import functools
import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark import StorageLevel, cloudpickle
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import col, lit

from . import task
from .task import CONTROL, EVERYONE, Gander, GanderError, Message

SETTINGS = {
    # A row is a whole message, so Spark's thousands of rows in a batch would be gigabytes.
    "spark.sql.execution.arrow.maxRecordsPerBatch": "16",
    "spark.sql.inMemoryColumnarStorage.batchSize": "16",
    # A second attempt sends each task the same rows, but may cut them into other
    # messages. Spark would take that for another result, and fail the job.
    "spark.sql.shuffle.orderIndependentChecksum.enabled": "false",
    "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch": "false",
}


@dataclass(frozen=True)
class Stage:
    tasks: int
    about: list[str]
    inputs: list[int]
    notes: list[int]
    outputs: list[int]


@dataclass(frozen=True)
class Job:
    """One run of a pipeline. Its text is what gander printed, and may hold secrets."""

    text: bytes
    stages: list[Stage]
    output: str
    warnings: str

    def describe(self, number: int) -> str:
        stage = self.stages[number]
        tasks = "1 task" if stage.tasks == 1 else f"{stage.tasks} tasks"
        return f"Stage {number + 1} of {len(self.stages)}, {tasks}: {'; '.join(stage.about)}"


def plan(gander: Gander, pipeline: str, parts: int, flags: Sequence[str] = ()) -> Job:
    """Check a pipeline file and cut it into stages. The flags are those of `gander stage plan`."""
    done = _call(gander.command("plan", f"--parts={parts}", *flags, "--", pipeline))
    job = json.loads(done.stdout)
    return Job(done.stdout, [Stage(**stage) for stage in job["stages"]], job["output"], done.stderr.decode(errors="replace"))


def run(spark: SparkSession, gander: Gander, job: Job, say: Callable[[str], None] = print) -> None:
    """Run a job and publish its output. If it fails, the previous output stays as it was."""
    cloudpickle.register_pickle_by_value(task)
    try:
        with contextlib.ExitStack() as cleanup:
            for name, value in SETTINGS.items():
                cleanup.callback(spark.conf.set, name, spark.conf.get(name))
                spark.conf.set(name, value)
            _run_stages(spark, gander, job, say, cleanup)
        _call(gander.command("publish"), job.text)
    except BaseException as error:
        try:
            _call(gander.command("discard"), job.text)
        except GanderError as leftover:
            say(str(leftover))
        _, quoted, reason = str(error).rpartition(task.OPEN_QUOTE)
        if quoted:
            raise GanderError(reason.partition(task.CLOSE_QUOTE)[0]) from error
        raise


def _run_stages(
    spark: SparkSession, gander: Gander, job: Job, say: Callable[[str], None], cleanup: contextlib.ExitStack
) -> None:
    sent: list[DataFrame] = []
    notes: list[Message] = []
    warnings = {job.warnings}  # every task repeats those of the plan
    for number, stage in enumerate(job.stages):
        say(job.describe(number))
        inputs = [
            messages.where(col("channel").isin(stage.inputs))
            for earlier, messages in zip(job.stages, sent)
            if set(earlier.outputs) & set(stage.inputs)
        ]
        own_notes = [note for note in notes if note["channel"] in stage.notes]
        messages = _map_tasks(_deliver(spark, stage.tasks, inputs), gander, job.text, number, own_notes)
        if stage.outputs:
            cleanup.callback(messages.persist(StorageLevel.DISK_ONLY).unpersist)
        sent.append(messages)
        for row in messages.where(col("to") == EVERYONE).collect():
            if row.channel != CONTROL:
                notes.append(row.asDict())
            elif (warning := row.rows.decode(errors="replace")) not in warnings:
                warnings.add(warning)
                say(warning.removeprefix(job.warnings).rstrip())


def _deliver(spark: SparkSession, tasks: int, inputs: list[DataFrame]) -> DataFrame:
    """Make a partition for each task: a row that names it, and then its messages in order."""
    starts = spark.range(0, tasks, 1, tasks if not inputs else 1).select(
        lit(CONTROL).alias("channel"),
        col("id").cast("int").alias("to"),
        lit(0).alias("sender"),
        lit(0).alias("number"),
        lit(b"").alias("rows"),
    )
    if not inputs:
        return starts
    everything = functools.reduce(lambda a, b: a.union(b), inputs, starts)
    return everything.repartitionById(tasks, "to").sortWithinPartitions("channel", "sender", "number")


def _map_tasks(received: DataFrame, gander: Gander, job: bytes, stage: int, notes: list[Message]) -> DataFrame:
    def through_gander(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return task.run_task(gander, job, stage, notes, batches)

    return received.mapInArrow(through_gander, "channel int, to int, sender int, number int, rows binary")


def _call(command: list[str], job: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    try:
        done = subprocess.run(command, input=job, capture_output=True, check=False)
    except OSError as error:
        raise GanderError(f"cannot start gander: {error}") from error
    if done.returncode != 0:
        raise GanderError(done.stderr.decode(errors="replace").strip())
    return done
