"""Time one peer's function: timer.py MODULE WORKLOAD OUTPUT [ARGUMENT ...].

Prints the seconds that the call took. Imports, and whatever else a module does
on import, are start-up and not counted.
"""

import importlib
import sys
import time


def main(module: str, workload: str, output: str, *arguments: str) -> None:
    job = getattr(importlib.import_module(module), workload)
    start = time.perf_counter()
    job(output, *arguments)
    print(f"\n{time.perf_counter() - start}")


if __name__ == "__main__":
    main(*sys.argv[1:])
