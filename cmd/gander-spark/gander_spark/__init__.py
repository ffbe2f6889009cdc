"""Run a gander pipeline on a Spark cluster.

`plan` asks gander for a pipeline's stages, and `run` follows them. Spark schedules
the tasks and carries their messages, which only gander looks inside.
"""

from .driver import Job, plan, run
from .task import Gander, GanderError

__all__ = ["Gander", "GanderError", "Job", "plan", "run"]
