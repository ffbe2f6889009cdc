"""The script to give spark-submit."""

import signal
import sys

from gander_spark.cli import main

# Unwinding lets a cancelled run remove what its tasks have written.
signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
sys.exit(main())
