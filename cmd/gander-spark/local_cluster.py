"""A cluster of two executor processes on this machine, for the tests and for timing."""

import os
import sys

from pyspark.sql import SparkSession


def start(scratch: str) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_DIRS=scratch)
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.shuffle.io.maxRetries": "0",  # a killed executor does not come back
        "spark.sql.warehouse.dir": os.path.join(scratch, "warehouse"),
    }
    return SparkSession.builder.config(map=dict(settings)).getOrCreate()
