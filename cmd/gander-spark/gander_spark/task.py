"""Calling gander. This module is sent to the executors with each task."""

import contextlib
import itertools
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa
from pyspark import SparkFiles

Message = dict[str, int | bytes]

ADDRESS = ["channel", "to", "sender", "number"]
MESSAGE = pa.schema([*((name, pa.int32()) for name in ADDRESS), ("rows", pa.binary())])
# gander numbers its channels from 1. This one starts a task, and brings back its warnings.
CONTROL = 0
EVERYONE = -1
# Without this last message, gander takes its input to be cut short.
END: Message = {"channel": -1, "to": 0, "sender": 0, "number": 0, "rows": b""}
# These set gander's own words apart in the stack traces that Spark wraps them in.
OPEN_QUOTE, CLOSE_QUOTE = "<gander-error>", "</gander-error>"


class GanderError(Exception):
    """What gander said when it failed."""


@dataclass(frozen=True)
class Gander:
    """Where gander is on every machine, and what each task may use."""

    program: str = "gander"
    # The name of an archive that Spark has unpacked, in which the program lies.
    archive: str | None = None
    threads: int = 1
    memory: str = "1GB"

    def command(self, *arguments: str) -> list[str]:
        folder = SparkFiles.get(self.archive) if self.archive else ""
        return [os.path.join(folder, self.program), "stage", *arguments]


def run_task(
    gander: Gander, job: bytes, stage: int, notes: list[Message], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Pass one partition, whose first row names its task, through a gander process."""
    batches = iter(batches)
    first = next(batches)
    task = first["to"][0].as_py()
    received = itertools.chain([pa.RecordBatch.from_pylist(notes, MESSAGE), first.slice(1)], batches)
    command = gander.command(
        "task", f"--stage={stage}", f"--task={task}", f"--threads={gander.threads}", f"--memory={gander.memory}"
    )
    with (
        tempfile.TemporaryFile() as stderr,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr) as process,
    ):
        try:
            yield from _exchange(process, job, received)
        except BaseException:
            process.terminate()
            raise
        status = process.wait()
        stderr.seek(0)
        said = stderr.read()
    if status != 0:
        reason = said.decode(errors="replace").strip() or f"gander ended with status {status}"
        raise GanderError(OPEN_QUOTE + reason + CLOSE_QUOTE)
    if said:
        warning = {"channel": CONTROL, "to": EVERYONE, "sender": task, "number": 0, "rows": said}
        yield pa.RecordBatch.from_pylist([warning], MESSAGE)


def _exchange(
    process: "subprocess.Popen[bytes]", job: bytes, received: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """gander reads all of its input before it writes, so neither side waits for the other."""
    assert process.stdin and process.stdout
    # If gander stops reading, its status says why.
    with contextlib.suppress(BrokenPipeError), process.stdin:
        process.stdin.write(job)
        with pa.ipc.new_stream(process.stdin, MESSAGE) as stream:
            for batch in received:
                stream.write_batch(batch.cast(MESSAGE))
            stream.write_batch(pa.RecordBatch.from_pylist([END], MESSAGE))
    try:
        yield from pa.ipc.open_stream(process.stdout)
    except (pa.ArrowInvalid, OSError):
        process.stdout.close()
        if process.wait() == 0:
            raise
