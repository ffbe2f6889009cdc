"""The script to give spark-submit."""

import sys

from gander_spark.cli import main

sys.exit(main())
